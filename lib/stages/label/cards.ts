/** A query as a person sees it: blind, with each different answer once. */
import { hashOf } from "../../hash.ts";
import type { Message, Query, QueryRows, Row } from "../../records.ts";
import type { Label, LabelEntry } from "../../store/labels.ts";
import { textOf } from "../../tables/cells.ts";
import { afterThinking } from "../../text/thinking.ts";
import type { Criterion } from "./criterion.ts";

export type Field = [name: string, text: string];

/** An answer, and the rows that gave it. */
export interface CardSide {
  text: string;
  /** What this answer was given and another was not, such as a retrieved context. */
  fields: Field[];
  rows: Row[];
}

/** What one key labels: an answer, or two that are compared. */
export interface Item {
  /** A hash of the question asked, the query and the answers: of no id and no version. */
  key: string;
  sides: CardSide[];
  /** What needs no person: two equal answers tie, and a failed call is a missing score. */
  preset?: Label;
}

export interface Card {
  fields: Field[];
  items: Item[];
}

export interface CardLayout {
  criterion: Criterion;
  /** The columns that the versions were asked with. */
  inputs: string[];
  baseline: string;
}

/** The filled columns among `names`, the question first. */
export function fieldsOf(record: Partial<Query> | Row, names: string[]): Field[] {
  const usual = ["question", "context"].filter((name) => names.includes(name));
  return [...new Set([...usual, ...names.toSorted()])].flatMap((name): Field[] => {
    const cell = record[name];
    const text = name === "__conversation" && Array.isArray(cell)
      ? cell.map(({ role, content }: Message) => `${role}: ${textOf(content)}`).join("\n\n")
      : (name === "ground_truth" ? [cell].flat() : [cell]).map(textOf).join("\n");
    return text.trim() ? [[name, text.replaceAll("\r\n", "\n").trim()]] : [];
  });
}

export function cardOf(
  { query, rows }: QueryRows,
  { criterion, inputs, baseline }: CardLayout,
): Card {
  const { metric: { name }, weighs, identity } = criterion;
  const applies = (row: Row): boolean =>
    row[`${name}_applies`] !== 0 && (weighs !== "context" || Boolean(row.context));
  const chosen = [...Map.groupBy(rows.filter(applies), (row) => row.version).values()]
    .map(firstAnswered);

  // A retrieved context hints at its version, so it is shown only where the label is about it.
  const ownColumns = weighs === "pair" ? [] : ["question", "ground_truth"];
  if (weighs === "context" || weighs === "both") ownColumns.push("context");
  const given = chosen.map((row) => {
    const own = Object.fromEntries(ownColumns.map((column) => [column, row[column]]));
    return fieldsOf({ ...query, ...own }, [...inputs, "ground_truth"]);
  });
  const isShared = ([name, text]: Field): boolean =>
    given.every((fields) => fields.some((field) => field[0] === name && field[1] === text));

  // The order of these hashes shuffles the sides, alike in every sitting and every try.
  const sides = chosen.map((row, at) => {
    const text = afterThinking(row.answer ?? "").replaceAll("\r\n", "\n").trim();
    const weighed = given[at].filter(([name]) => name !== "ground_truth" || weighs !== "context");
    const fields = given[at].filter((field) => !isShared(field));
    const failed = typeof row.answer !== "string";
    return { row, text, fields, failed, hash: hashOf(identity, weighed, failed || text) };
  }).sort((a, b) => a.hash < b.hash ? -1 : +(a.hash > b.hash));

  const yardstick = sides.find(({ row }) => row.version === baseline);
  const sets = weighs === "pair"
    ? sides.filter((side) => yardstick && side !== yardstick)
      .map((side) => sides.filter((each) => each === side || each === yardstick))
    : sides.map((side) => [side]);
  const items = [...Map.groupBy(sets, (set) => hashOf(set.map(({ hash }) => hash)))]
    .map(([key, [set, ...alike]]): Item => ({
      key,
      sides: set.map(({ text, fields, row }, at) => (
        { text, fields, rows: [row, ...alike.map((other) => other[at].row)] }
      )),
      preset: set.some(({ failed }) => failed)
        ? { score: null }
        : set[0].hash === set[1]?.hash
        ? { score: 0.5 }
        : undefined,
    }));
  return { fields: given[0]?.filter(isShared) ?? [], items };
}

/** One round of each version is labelled, so that a query costs the same whatever the rounds. */
function firstAnswered(rows: Row[]): Row {
  const place = (row: Row): number => typeof row.answer === "string" ? row.round ?? 1 : Infinity;
  return rows.reduce((first, row) => place(row) < place(first) ? row : first);
}

/** Each row's score under an item's label. */
export function scoresOf({ sides }: Item, { score }: Label): [Row, number | null][] {
  return sides.flatMap(({ rows }, at) =>
    rows.map((row): [Row, number | null] => [row, at === 0 || score === null ? score : 1 - score])
  );
}

export function entryOf({ asks }: Criterion, item: Item, label: Label | null): LabelEntry {
  const question = item.sides[0].rows[0].question;
  const about = { asks, question, answers: item.sides.map(({ text }) => text) };
  return { key: item.key, label, about };
}
