/** What the labelling page is sent of a query. It holds no id, no version and no judge's score. */
import { dataUrlsOf, inputView, type PartView } from "../../report/page/pieces.ts";
import type { LabelLine } from "../../store/labels.ts";
import { oneLine, truncate } from "../../text/format.ts";
import { type Card, type Item, shownWith } from "./cards.ts";
import { type Criterion, wordFor } from "./criterion.ts";
import { passagesOf } from "./passages.ts";
import { itemsOf, type Worklist } from "./worklists.ts";

/** These parts come last, so that they are next to the answers that are checked against them. */
const LAST_PARTS = ["ground_truth", "context"];

/** `next` is the item that the next key labels. Of several pairs, only that one is shown. */
export function cardView(card: Card, next: Item, criterion: Criterion) {
  const asked = card.filter(({ preset }) => !preset);
  const isPair = criterion.about === "pair";
  const items = isPair ? [next] : asked;
  const inputs = items.map((item) => shownWith(item, criterion));
  const parts = inputs.map((input) =>
    inputView(input).sort((a, b) => LAST_PARTS.indexOf(a.name) - LAST_PARTS.indexOf(b.name))
  );
  const isShared = ({ name, text }: PartView): boolean =>
    parts.every((own) => own.some((part) => part.name === name && part.text === text));
  const withPassages = (part: PartView, shown: Item[]): PartView => {
    if (part.name !== "context" || !part.text) return part;
    const texts = shown.flatMap(({ target, query }) => [...target.answers, query.question ?? ""]);
    return { ...part, passages: passagesOf(part.text, texts) };
  };
  return {
    key: asked[0].key,
    asks: next.asks,
    pair: isPair && { number: asked.indexOf(next) + 1, count: asked.length },
    next: next.key,
    input: parts[0].filter(isShared).map((part) => withPassages(part, asked)),
    files: Object.fromEntries(dataUrlsOf(inputs[0].attachments)),
    items: items.map((item, at) => ({
      key: item.key,
      // What this answer was given and another was not, such as a retrieved context.
      input: parts[at].filter((part) => !isShared(part)).map((part) => withPassages(part, [item])),
      answers: item.target.answers,
      given: item.label && item !== next ? wordFor(criterion, item.label.score) : null,
    })),
  };
}

/** The label that Undo would take back, with a few words of what it is about. */
export function lastLabelView({ units, criterion }: Worklist, lines: LabelLine[]): object | null {
  const byLine = new Map(itemsOf(units).map((item) => [item.label?.id, item]));
  const item = byLine.get(lines.findLast(({ id }) => byLine.has(id))?.id ?? "");
  if (!item?.label) return null;
  const { id, score } = item.label;
  const [first, second] = item.target.answers;
  const answer = score === 0 ? second ?? first : first;
  const text = truncate(oneLine(answer.replace(/^#+ |\*\*/gm, "")), 80);
  return { id, given: wordFor(criterion, score), text };
}
