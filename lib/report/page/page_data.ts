/** The data for the page's script: the answers, already formatted and bounded in size. */
import { inputsIn } from "../../experiment/imported_run.ts";
import { inputColumnsOf, inputOf } from "../../experiment/input.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import { moments } from "../../stats/descriptive.ts";
import { INAPPLICABLE, type Table } from "../../stats/table.ts";
import { textOf } from "../../tables/cells.ts";
import { parseJson } from "../../text/json.ts";
import { counted } from "../../text/format.ts";
import { baselineFirst, seriesOf } from "../charts/canvas.ts";
import type { ReportInput } from "../report.ts";
import { type Changes, changesBetween } from "./changes.ts";
import { type Measure, measuresOf } from "./measures.ts";
import { dataUrlsOf, inputView, type PartView, truthText } from "./pieces.ts";
import { lengthLimit, shortened } from "./shorten.ts";

interface Answer {
  text: string;
  /** The answer's rounds and scores. */
  tags: string[];
  /** The answer's faults, such as "cut off". */
  flags: string[];
  /** The answer's error and extra columns, scorers' reasons and claims, and an agent's steps. */
  notes: PartView[];
}

/** One version's answers to a query. The first three arrays have an entry per measure. */
interface Side extends Partial<Changes> {
  /** The mean over the rounds; NaN (`null` in JSON) if there is no value. */
  values: number[];
  means: string[];
  /** Whether the value differs between rounds. Absent with one round. */
  flipped?: boolean[];
  answers: Answer[];
}

/** The context that all the queries of a page share. */
interface Layout {
  table: Table;
  /** The baseline first, then the challenger that is selected when the page opens. */
  versions: string[];
  measures: Measure[];
  /** The table's columns that mark an answer, each with its flag. */
  marks: [Float64Array | null, string][];
  /** The rows' columns that are neither a score nor a fact of the call. */
  columns: string[];
}

const FLAGS = Object.entries({
  "is failed": "failed",
  "abstained": "declined",
  "is cut_off": "cut off",
  "is cut_by_default": "cut off",
  "evaded": "evaded",
  "copied": "copied the context",
});

/** The columns that a card shows in places of their own. */
const ELSEWHERE = ["id", "category", "must_pass", "ground_truth", "__assertions", "__attachments"];
const LONGEST_UNFOLDED = 120;

/** Whether a column belongs to a measure. A log does not mark its `--metric` column as a score. */
function isOfMeasure(column: string, measures: Measure[]): boolean {
  const stem = column.replace(/_(reason|applies|label|waiting)$/, "");
  return measures.some(({ name }) => name === column || name === stem);
}

/** A blank cell makes no part. */
function partOf(name: string, cell: unknown, isFolded?: boolean): PartView[] {
  const text = textOf(cell);
  return text ? [{ name, text, isFolded }] : [];
}

/** An imported column can hold anything, whatever its name. */
function listIn(cell: unknown): Record<string, unknown>[] | undefined {
  const value = typeof cell === "string" && cell ? parseJson(cell) : cell;
  return Array.isArray(value) ? value : undefined;
}

function stepsOf(cell: unknown): PartView[] {
  const steps = listIn(cell)?.map((step, at) => {
    if (step?.constructor !== Object) return `${at + 1}. ${textOf(step)}`;
    const fields = Object.entries(step).flatMap(([name, value]) => partOf(name, value))
      .map(({ name, text }) => `${name}: ${text}`);
    return `${at + 1}. ${fields.join("\n").replaceAll("\n", "\n    ")}`;
  });
  return partOf(steps ? counted(steps.length, "step") : "Steps", steps?.join("\n") ?? cell, true);
}

/** `place` is the row's index in the table. */
function answerOf(row: Row, place: number, query: Query, layout: Layout): Answer {
  const own = layout.columns
    .filter((name) => name === "context" ? row.context !== query.context : !(name in query))
    .filter((name) => row[name] !== row.answer && row[name] !== row.version)
    .flatMap((name) => {
      const isLong = textOf(row[name]).length > LONGEST_UNFOLDED;
      return partOf(name === "context" ? "Retrieved context" : name, row[name], isLong);
    });
  const flags = layout.marks.filter(([column]) => column?.[place] === 1).map(([, flag]) => flag);
  const [tags, notes] = [[] as string[], [...partOf("The call failed", row.error), ...own]];
  for (const { name, label, kind, format, direction, column } of layout.measures) {
    if (kind !== "score") continue;
    const score = column?.[place] ?? NaN;
    // A label that a person skipped is no failure, nor is a number that an app did not report.
    const isExpected = direction !== 0 && !name.endsWith("_label") && !flags.includes("failed");
    if (score < INAPPLICABLE) tags.push(`${label} ${format(score)}`);
    else if (Number.isNaN(score) && isExpected) flags.push(`${label} unscored`);
    notes.push(...partOf(`On ${label}`, row[`${name}_reason`]));
  }
  for (const claim of listIn(row.faithfulness_claims) ?? []) {
    notes.push(
      ...partOf(claim?.supported ? "Supported" : "Not supported", claim?.statement ?? claim),
    );
  }
  return { text: textOf(row.answer), tags, flags, notes: [...notes, ...stepsOf(row.steps)] };
}

/** Rounds that gave the same answer and scores are shown once. */
function distinctAnswers(answers: Answer[], rows: Row[]): Answer[] {
  if (answers.length === 1) return answers;
  const alike = Map.groupBy(answers.keys(), (at) => JSON.stringify(answers[at]));
  return [...alike.values()].map((same) => {
    const rounds = same.map((at) => rows[at].round ?? at + 1).join(", ");
    const answer = answers[same[0]];
    return { ...answer, tags: [`Round${same.length > 1 ? "s" : ""} ${rounds}`, ...answer.tags] };
  });
}

/** `places` are the table's indexes of the query's rows, in the same order as `example.rows`. */
function sideOf(
  version: string,
  example: QueryRows,
  places: number[],
  layout: Layout,
): Side | null {
  const { table: { versions, versionOfRow }, measures } = layout;
  const rows = example.rows.filter((row) => `${row.version}` === version);
  if (rows.length === 0) return null;
  const own = places.filter((place) => versions.list[versionOfRow[place]] === version);
  const scores = measures.map(({ column }) =>
    moments(own.map((place) => column?.[place] ?? NaN).filter(Number.isFinite))
  );
  const answers = rows.map((row, at) => answerOf(row, own[at], example.query, layout));
  return {
    values: scores.map(({ mean }) => mean),
    means: scores.map(({ mean }, at) => measures[at].format(mean)),
    flipped: rows.length > 1
      ? scores.map(({ variance }, at) => variance > 0 && measures[at].kind !== "detail")
      : undefined,
    answers: distinctAnswers(answers, rows),
  };
}

/** The input and the ground truth. The context and the columns that no version saw are folded. */
function inputOfCard(query: Query, { measures }: Layout): PartView[] {
  const asked = inputView(inputOf(query));
  const shown = [...ELSEWHERE, ...inputColumnsOf(query), ...asked.map(({ name }) => name)];
  // A context that is the only input, as in a summarising task, is not folded.
  const isContext = ({ name }: PartView): boolean => name === "context" && asked.length > 1;
  return [
    ...asked.filter((part) => !isContext(part)),
    ...partOf("expected", truthText(query)),
    ...asked.filter(isContext).map((part) => ({ ...part, isFolded: true })),
    ...Object.keys(query).flatMap((name) =>
      shown.includes(name) ? [] : partOf(name, query[name], true)
    ),
  ].filter(({ name }) => !isOfMeasure(name, measures));
}

function queryOf(example: QueryRows, places: number[], layout: Layout) {
  const [{ query, rows }, { table, versions, measures }] = [example, layout];
  const [baseline, ...others] = versions.map((name) => sideOf(name, example, places, layout));
  const sides = [
    baseline,
    ...others.map((side) =>
      side && baseline
        ? { ...side, ...changesBetween(baseline.values, side.values, measures) }
        : side
    ),
  ];
  const expected = rows.find((row) => row.correctness_expected)?.correctness_expected;
  const answering = measures.findIndex(({ kind }) => kind === "answering");
  return {
    id: `${query.id}`,
    category: textOf(query.category),
    // These are the subsets that the scorecard's lines open.
    parts: [
      ["unanswerable", "answerable"][table.column("answerable")?.[places[0]] ?? NaN],
      expected && `class: ${expected}`,
      rows[0].must_pass && "must_pass",
      sides.every((side) => !side || side.values[answering] > 0) && "answered",
    ].filter(Boolean),
    input: inputOfCard(query, layout),
    sides,
  };
}

/** The page's JSON, a file or a query at a time. One large string would be copied several times. */
export function* pageJson({ verdict, table, facts }: ReportInput): Iterable<string> {
  const { examples = [] } = facts;
  const measures = measuresOf(verdict, table);
  const filled = {} as Row;
  for (const row of examples.flatMap(({ rows }) => rows)) {
    for (const column in row) filled[column] ??= row[column];
  }
  const layout: Layout = {
    table,
    versions: baselineFirst(verdict),
    measures,
    marks: FLAGS.map(([name, flag]) => [table.column(name), flag]),
    columns: Object.keys(inputsIn(filled)).filter((name) => !isOfMeasure(name, measures)),
  };
  const places = new Map(examples.map(({ query }) => [`${query.id}`, [] as number[]]));
  const placesOfQuery = table.queryIds.map((id) => places.get(id));
  table.queryOfRow.forEach((query, place) => placesOfQuery[query]?.push(place));
  const queries = examples.map((each) => queryOf(each, places.get(`${each.query.id}`)!, layout));

  const parts = queries.flatMap(({ input, sides }) => {
    const answers = sides.flatMap((side) => side?.answers ?? []);
    return [...input, ...answers, ...answers.flatMap(({ notes }) => notes)];
  });
  const limit = lengthLimit(parts.map(({ text }) => text.length));
  const attached = examples.filter(({ query }) => query.__attachments);
  yield JSON.stringify({
    measures: measures.map(({ column: _, ...measure }) => measure),
    versions: layout.versions.map((name) => ({ name, color: seriesOf(verdict, name) })),
    limit,
    files: {},
  }).slice(0, -"}}".length);
  const files = dataUrlsOf(attached.flatMap(({ query }) => inputOf(query).attachments));
  yield* files.map(([hash, url], at) => `${at > 0 ? "," : ""}"${hash}":"${url}"`);
  yield '},"queries":[';
  const shorten = (key: string, value: string) => key === "text" ? shortened(value, limit!) : value;
  for (const [at, query] of queries.entries()) {
    yield (at > 0 ? "," : "") + JSON.stringify(query, limit ? shorten : undefined);
  }
  yield "]}";
}
