/** The queries that got better and worse: their counts, and the answers to the worst. */
import { inputOf, inputParts, mainText } from "../../experiment/input.ts";
import { canFailQuery, metricNamed } from "../../metrics.ts";
import { type QueryRows, type Row, truthsOf } from "../../records.ts";
import { directionOf } from "../../stats/scale.ts";
import type { Changes, Verdict } from "../../stats/verdict.ts";
import { counted, formatCount, listed, oneLine, truncate } from "../../text/format.ts";
import { type Block, code, heading, paragraph } from "../blocks.ts";
import type { RunFacts } from "../facts.ts";
import { mainComparison } from "../main_comparison.ts";
import { isPairwise, labelOf, summaryFormat } from "../metric_format.ts";
import { sentences } from "./reasons.ts";

/** The page and the CSV files have the whole texts. */
const LONGEST_TEXT = 1500;

/** The changes in the deciding metric, and in the other metric with the largest net loss. */
function notableChanges({ comparisons }: Verdict, version: string): Changes[] {
  const [deciding, ...others] = comparisons.find((each) => each.version === version)!.changes;
  const netLoss = ({ worse, better }: Changes) => worse - better;
  const losing = others.filter((each) => netLoss(each) > 0).sort((a, b) => netLoss(b) - netLoss(a));
  return deciding ? [deciding, ...losing.slice(0, 1)] : [];
}

function exampleOf({ examples }: RunFacts, id: string): QueryRows | undefined {
  return examples?.find(({ query }) => `${query.id}` === id);
}

export function changesSentence(verdict: Verdict, facts: RunFacts): string {
  const { version } = mainComparison(verdict);
  return sentences(
    ...notableChanges(verdict, version).map(({ metric, better, worse, same, worst }, at) => {
      if (better + worse + same === 0) return "";
      const isChoice = isPairwise(metricNamed(metric, verdict.metrics));
      const scope = at === 0 && verdict.labels?.used ? ", by your labels" : "";
      const losses = `${formatCount(worse)} ${worse === 1 ? "loss" : "losses"}`;
      const counts = isChoice
        ? `${version} has ${counted(better, "win")}, ${losses} and ${counted(same, "tie")}`
        : `${formatCount(better)} got better, ${formatCount(worse)} got worse and ` +
          `${formatCount(same)} stayed the same`;
      const named = worst.map(({ id, before, after }) => {
        const example = at === 0 && exampleOf(facts, id);
        const asked = example && mainText(inputParts(inputOf(example.query)));
        return sentences(
          truncate(id, 40),
          asked && `"${truncate(oneLine(asked).trim(), 40)}"`,
          !isChoice && `(${[before, after].map(summaryFormat(metric)).join(" to ")})`,
        );
      });
      return sentences(
        `On ${labelOf(metric)}${scope}, ${counts}.`,
        named.length > 0 && `The worst: ${listed(named)}.`,
      );
    }),
  );
}

/** The named queries, each with its input, both answers and the reasons for their scores. */
export function worstQueryBlocks(
  verdict: Verdict,
  facts: RunFacts,
  version = mainComparison(verdict).version,
): Block[] {
  const { baseline, checks, metrics } = verdict;
  const marked = checks.find((check) => check.version === version && check.queries)?.queries;
  const failedBy = (metrics.find(canFailQuery) ?? metrics[0]).name;
  const named = [
    ...marked?.broken.slice(0, 3).map((id) => ({ id, metric: failedBy })) ?? [],
    ...notableChanges(verdict, version)
      .flatMap(({ metric, worst }) => worst.map(({ id }) => ({ id, metric }))),
  ];
  const blocks = [...Map.groupBy(named, ({ id }) => id)].flatMap(([id, [{ metric }]]) => {
    const example = exampleOf(facts, id);
    if (!example) return [];
    const direction = directionOf(metricNamed(metric, verdict.metrics));
    const merit = (row: Row) => direction * Number(row[metric]);
    // With several rounds, the baseline's best answer and the challenger's worst are shown.
    const [before, after] = [baseline, version].map((name) =>
      example.rows.filter((row) => `${row.version}` === name).sort((a, b) => merit(a) - merit(b))
    );
    const input = inputOf(example.query);
    return [
      heading(truncate(id, 80), 3),
      ...inputParts(input).flatMap(({ name, text }) => quoted(name, text)),
      ...input.attachments.flatMap(({ column, name }) => quoted(column, name)),
      ...quoted("Expected", truthsOf(example.query).join(" · ")),
      ...[before.at(-1), after[0]].flatMap((row) => row ? answerBlocks(row, verdict) : []),
    ];
  });
  return blocks.length > 0 ? [heading("The queries that got worse"), ...blocks] : [];
}

function answerBlocks(row: Row, { metrics }: Verdict): Block[] {
  const scores = metrics.flatMap(({ name }) => {
    const [score, reason] = [row[name], row[`${name}_reason`]];
    if (typeof score !== "number") return [];
    const why = reason ? ` (${truncate(`${reason}`, LONGEST_TEXT)})` : "";
    return `${labelOf(name)} ${summaryFormat(name)(score)}${why}`;
  });
  return [
    ...quoted(`${row.version} answered`, row.answer || "(nothing)"),
    ...scores.length > 0 ? [paragraph(`Its scores: ${scores.join("; ")}.`)] : [],
  ];
}

/** A labelled text. Text of several lines goes in a code block, to keep its line breaks. */
function quoted(name: string, text: string): Block[] {
  const [label, shown] = [{ strong: `${name}:` }, truncate(text.trim(), LONGEST_TEXT)];
  if (!shown) return [];
  return shown.includes("\n") ? [paragraph(label), code(shown)] : [paragraph(label, ` ${shown}`)];
}
