/** A query as a person sees it: blind, with each different answer once. */
import { criterionFor } from "../../experiment/criteria.ts";
import { contentOf, type QueryContent } from "../../experiment/identity.ts";
import { inputOf } from "../../experiment/input.ts";
import { hashOf } from "../../hash.ts";
import type { Input, Query, QueryRows, Row } from "../../records.ts";
import { truthText } from "../../report/page/pieces.ts";
import type { Label, LabelTarget } from "../../store/labels.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Criterion } from "./criterion.ts";
import { normalized, textsToHash } from "./order.ts";

/** The thing that gets one label: an answer, or a pair of answers to compare. */
export interface Item {
  key: string;
  target: LabelTarget;
  asks: string;
  /** The query that these answers were given, with any context that an app retrieved. */
  query: Query;
  /** For each answer, the rows that gave it. */
  rows: Row[][];
  /** A label that needs no person: two equal answers tie, and a failed call has no score. */
  preset?: Label;
  /** The person's latest label, with the id of its line. */
  label?: Label & { id: string };
}

/** All the items of one query, which the page shows together. */
export type Card = Item[];

export interface CardLayout {
  criterion: Criterion;
  /** The columns that the versions were asked with. */
  columns: string[];
  baseline: string;
}

/** All that a label may record of a query. Its assertions are part of its ground truth. */
export function cellsOf(query: Query): QueryContent {
  return { ...contentOf(query), id: query.id, ground_truth: truthText(query) };
}

/** A blank cell is recorded too, or its label would serve the queries that fill it. */
export function pick(cells: QueryContent, columns: string[]): QueryContent {
  return Object.fromEntries(columns.map((column) => [column, cells[column] ?? ""]));
}

/** An item's key, and its answers shuffled in a way that is the same whenever they are shown. */
export function shuffled(
  criterion: unknown[],
  query: Query,
  columns: string[],
  answers: string[],
): { key: string; answers: string[] } {
  const cells = textsToHash(query, columns);
  const hashed = answers.map((answer) => ({ answer, hash: hashOf(criterion, cells, answer) }))
    .sort((a, b) => a.hash < b.hash ? -1 : 1);
  return {
    key: hashOf(hashed.map(({ hash }) => hash)),
    answers: hashed.map(({ answer }) => answer),
  };
}

export function cardOf({ query, rows }: QueryRows, layout: CardLayout): Card {
  const { metric: { name }, about, template } = layout.criterion;
  const words = template && criterionFor(template, query);
  if (template && !words) return [];
  const applies = (row: Row): boolean =>
    row[`${name}_applies`] !== 0 && (about !== "context" || Boolean(row.context));
  const chosen = [...Map.groupBy(rows.filter(applies), (row) => row.version).values()]
    .map(firstAnswered);
  const baseline = chosen.find(({ version }) => version === layout.baseline);
  const sets = about === "pair"
    ? chosen.filter((row) => baseline && row !== baseline).map((row) => [baseline!, row])
    : chosen.map((row) => [row]);

  const items = new Map<string, Item>();
  for (const set of sets) {
    const item = itemOf(query, set, words, layout);
    // A failed call has no text, and must not be taken for an empty answer.
    const same = items.getOrInsert(
      item.key + (item.preset?.score === null ? set.at(-1)!.version : ""),
      item,
    );
    if (same !== item) item.rows.forEach((own, at) => same.rows[at].push(...own));
  }
  return [...items.values()].sort((a, b) => a.key < b.key ? -1 : 1);
}

function itemOf(shared: Query, rows: Row[], words: string | undefined, layout: CardLayout): Item {
  const { about, kind, asks } = layout.criterion;
  // A retrieved context hints at its version, so it is shown only where the label is about it.
  const hasContext = about === "context" || about === "both";
  const own = about === "pair" ? [] : ["question", "ground_truth"];
  const query = { ...shared };
  for (const column of hasContext ? [...own, "context"] : own) {
    query[column] = rows[0][column] ?? undefined;
  }
  // Results with nothing but answers have only their ids to tell the queries apart.
  const columns = layout.columns.length > 0 ? [...layout.columns] : ["id"];
  const cells = cellsOf(query);
  if (hasContext && query.context) columns.push("context");
  if (about === "truth" || (about === "both" && cells.ground_truth)) columns.push("ground_truth");

  const given = rows.map((row) => normalized(afterThinking(row.answer ?? "")));
  const criterion = words ? [...kind, words] : kind;
  const { key, answers } = shuffled(criterion, query, columns, given);
  const target = { criterion, query: pick(cells, columns), answers };
  const inOrder = answers[0] === given[0] ? rows : rows.toReversed();
  const item: Item = {
    key,
    target,
    asks: words ?? asks!,
    query,
    rows: inOrder.map((row) => [row]),
  };
  if (rows.some(({ answer }) => typeof answer !== "string")) item.preset = { score: null };
  else if (answers[0] === answers[1]) item.preset = { score: 0.5 };
  return item;
}

/** One round of each version is labelled, so that a query costs the same whatever the rounds. */
function firstAnswered(rows: Row[]): Row {
  const place = (row: Row): number => typeof row.answer === "string" ? row.round ?? 1 : Infinity;
  return rows.reduce((first, row) => place(row) < place(first) ? row : first);
}

/** What the person is shown of the query: its input, and the ground truth where that helps. */
export function shownWith({ query, target }: Item, { about }: Criterion): Input {
  const input = inputOf(query, target.query.context);
  const truth = about === "context" ? "" : truthText(query);
  return truth ? { ...input, columns: { ...input.columns, ground_truth: truth } } : input;
}

/** Each row's score under an item's label. */
export function scoresOf({ rows }: Item, { score }: Label): [Row, number | null][] {
  return rows.flatMap((own, at) =>
    own.map((row): [Row, number | null] => [row, at === 0 || score === null ? score : 1 - score])
  );
}
