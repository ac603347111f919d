/** The answers as the page's script takes them: already worded, and of a bounded size. */
import { inputsIn } from "../../experiment/imported_run.ts";
import { inputColumnsOf, inputOf, type InputPart } from "../../experiment/input.ts";
import type { Query, QueryRows, Row } from "../../records.ts";
import { INAPPLICABLE } from "../../stats/table.ts";
import { textOf } from "../../tables/cells.ts";
import { parseJson } from "../../text/json.ts";
import { counted, signed } from "../../text/format.ts";
import { baselineFirst, seriesOf } from "../charts/canvas.ts";
import type { ReportInput } from "../report.ts";
import { type Measure, measuresOf, type Numbered, numbering } from "./measures.ts";
import { dataUrlsOf, inputView, type PartView, truthText } from "./pieces.ts";
import { lengthLimit, shortened } from "./shorten.ts";

interface Answer {
  /** Rounds that gave the same answer and scores are shown once. */
  rounds?: string;
  text?: string;
  /** Why there is no text. */
  absent?: string;
  scores: string[];
  flags: string[];
  /** Indexes of the measures that failed to score it. */
  unscored?: number[];
  /** The scorers' reasons and claims, and the columns that are its own and not its query's. */
  notes: InputPart[];
  /** An agent's steps, and those of its own columns that are long. */
  folded: InputPart[];
}

/** One version's answers to a query. The first three lists go by measure. */
interface Side {
  /** The mean over its rounds; NaN, which JSON makes `null`, where there is none. */
  values: number[];
  means: string[];
  /** From the baseline; blank where there is none. */
  changes?: string[];
  /** Indexes of the measures that differ between its rounds. */
  flipped?: number[];
  answers: Answer[];
}

interface PageQuery {
  id: string;
  category?: string;
  /** The subsets that it is in, such as its class, which the scorecard's lines open. */
  parts: string[];
  /** What was asked, and the ground truth. */
  input: PartView[];
  /** The context, and the columns that no version was given. They are folded. */
  background: InputPart[];
  /** In the order of `versions`; `null` for one that was not asked. */
  sides: (Side | null)[];
}

export interface PageData {
  measures: Omit<Measure, "format" | "of">[];
  /** The baseline first, then the challenger to begin with. */
  versions: { name: string; color: number }[];
  /** Texts longer than this are shortened; `null` when none is. */
  limit: number | null;
  /** The attached files as data URLs, by hash. */
  files: Record<string, string>;
  queries: PageQuery[];
}

/** Those that are not blank. */
function partsOf(entries: [string, unknown][]): InputPart[] {
  return entries.map(([name, value]) => ({ name, text: textOf(value) })).filter(({ text }) => text);
}

/** An imported column can hold anything, whatever its name. */
function listIn(cell: unknown): Record<string, unknown>[] | undefined {
  const value = typeof cell === "string" && cell ? parseJson(cell) : cell;
  return Array.isArray(value) ? value : undefined;
}

function stepsOf(cell: unknown): [string, unknown] {
  const steps = listIn(cell)?.map((step, at) => {
    if (step?.constructor !== Object) return `${at + 1}. ${textOf(step)}`;
    const fields = partsOf(Object.entries(step)).map(({ name, text }) => `${name}: ${text}`);
    return `${at + 1}. ${fields.join("\n").replaceAll("\n", "\n    ")}`;
  });
  return steps ? [counted(steps.length, "step"), steps.join("\n")] : ["Steps", cell];
}

/** What is the same for every query of a page. */
interface Layout {
  measures: Measure[];
  /** Columns that are neither a score nor a fact of the call. */
  columns: string[];
}

/** A log does not say that the column which `--metric` names is a score. */
function isOfMeasure(column: string, measures: Measure[]): boolean {
  const stem = column.replace(/_(reason|applies|label|waiting)$/, "");
  return measures.some(({ name }) => name === column || name === stem);
}

function layoutOf(measures: Measure[], examples: QueryRows[]): Layout {
  const filled = {} as Row;
  for (const { rows } of examples) {
    for (const row of rows) for (const column in row) filled[column] ??= row[column];
  }
  const columns = Object.keys(inputsIn(filled)).filter((name) => !isOfMeasure(name, measures));
  return { measures, columns };
}

/** The columns of the table that mark an answer, each with its tag. */
const MARKS = Object.entries({
  "is failed": "failed",
  "abstained": "declined",
  "is cut_off": "cut off",
  "is cut_by_default": "cut off",
  "evaded": "evaded",
  "copied": "copied the context",
});
const isLong = ({ text }: InputPart) => text.length > 120;
const orNone = <T>(list: T[]) => list.length > 0 ? list : undefined;

function answerOf(answer: Numbered, query: Query, { measures, columns }: Layout): Answer {
  const { row, cell } = answer;
  const text = textOf(row.answer);
  const own = partsOf(
    columns.filter((name) => name === "context" ? row.context !== query.context : !(name in query))
      .filter((name) => row[name] !== row.answer && row[name] !== row.version)
      .map((name) => [name === "context" ? "Retrieved context" : name, row[name]]),
  );
  const found: Answer = {
    text,
    absent: row.error ? `The call failed: ${row.error}` : text ? undefined : "No text.",
    scores: [],
    flags: MARKS.filter(([mark]) => cell(mark) === 1).map(([, flag]) => flag),
    notes: own.filter((each) => !isLong(each)),
    folded: [...partsOf([stepsOf(row.steps)]), ...own.filter(isLong)],
  };
  measures.forEach((measure, at) => {
    if (measure.kind !== "score") return;
    const { name, label, format, direction } = measure;
    const [score, reason] = [measure.of(answer), textOf(row[`${name}_reason`])];
    if (score < INAPPLICABLE) found.scores.push(`${label} ${format(score)}`);
    // A label that a person skipped is no failure, nor is a number that an app did not report.
    else if (Number.isNaN(score) && direction !== 0 && !name.endsWith("_label")) {
      (found.unscored ??= []).push(at);
    }
    if (reason) found.notes.push({ name: `On ${label}`, text: reason });
  });
  for (const claim of listIn(row.faithfulness_claims) ?? []) {
    const name = claim?.supported ? "Supported" : "Not supported";
    found.notes.push({ name, text: textOf(claim?.statement ?? claim) });
  }
  return found;
}

function distinctAnswers(numbered: Numbered[], query: Query, layout: Layout): Answer[] {
  const answers = numbered.map((each, at) => ({
    round: each.row.round ?? at + 1,
    answer: answerOf(each, query, layout),
  }));
  if (answers.length === 1) return [answers[0].answer];
  const alike = Map.groupBy(answers, ({ answer }) => JSON.stringify(answer));
  return [...alike.values()].map((same) => ({
    ...same[0].answer,
    rounds: `Round${same.length > 1 ? "s" : ""} ${same.map(({ round }) => round).join(", ")}`,
  }));
}

function sideOf(numbered: Numbered[], query: Query, layout: Layout, baseline?: Side | null) {
  const { measures } = layout;
  const scores = measures.map(({ of }) => numbered.map(of).filter(Number.isFinite));
  const values = scores.map((own) => own.reduce((sum, score) => sum + score, 0) / own.length);
  const differ = (own: number[], at: number) =>
    measures[at].kind !== "detail" && own.some((score) => score !== own[0]);
  return {
    values,
    means: measures.map(({ format }, at) => format(values[at])),
    changes: baseline?.values.map((before, at) =>
      // Sums of floats leave dust where the true difference is 0.
      Math.abs(values[at] - before) > 1e-12 ? signed(values[at] - before, measures[at].format) : ""
    ),
    flipped: orNone(scores.map((own, at) => differ(own, at) ? at : -1).filter((at) => at >= 0)),
    answers: distinctAnswers(numbered, query, layout),
  };
}

function queryOf(
  { query, rows }: QueryRows,
  byVersion: (Numbered[] | undefined)[],
  layout: Layout,
): PageQuery {
  const sides: (Side | null)[] = [];
  for (const own of byVersion) sides.push(own ? sideOf(own, query, layout, sides[0]) : null);
  const answerable = byVersion.find(Boolean)?.[0].cell("answerable") ?? NaN;
  const expected = rows.find((row) => row.correctness_expected)?.correctness_expected;
  const answering = layout.measures.findIndex(({ kind }) => kind === "answering");
  return {
    id: `${query.id}`,
    category: textOf(query.category) || undefined,
    parts: [
      ["unanswerable", "answerable"][answerable],
      expected && `class: ${expected}`,
      rows[0].must_pass && "must_pass",
      sides.every((side) => !side || side.values[answering] > 0) && "answered",
    ].filter(Boolean) as string[],
    ...partsOfQuery(query, layout),
    sides,
  };
}

/** The columns that a card shows in places of their own. */
const ELSEWHERE = ["id", "category", "must_pass", "ground_truth", "__assertions", "__attachments"];

function partsOfQuery(query: Query, { measures }: Layout): Pick<PageQuery, "input" | "background"> {
  const isShown = ({ name }: InputPart): boolean => !isOfMeasure(name, measures);
  const asked = inputView(inputOf(query)).filter(isShown);
  const shown = [...ELSEWHERE, ...inputColumnsOf(query), ...asked.map(({ name }) => name)];
  const others = partsOf(Object.entries(query).filter(([name]) => !shown.includes(name)));
  // A context alone, as of a summary, is what was asked.
  const isContext = ({ name }: InputPart): boolean => name === "context" && asked.length > 1;
  return {
    input: [
      ...asked.filter((part) => !isContext(part)),
      ...partsOf([["expected", truthText(query)]]),
    ],
    background: [...asked.filter(isContext), ...others.filter(isShown)],
  };
}

/** The page's data as JSON, a query at a time: as one string it would be copied several times. */
export function* pageJson({ verdict, table, facts }: ReportInput): Iterable<string> {
  const { examples = [] } = facts;
  const names = baselineFirst(verdict);
  const measures = measuresOf(verdict, table);
  const layout = layoutOf(measures, examples);
  const numbered = numbering(table, examples);
  const versions = names.map((name) => ({ name, color: seriesOf(verdict, name) }));
  const limit = lengthLimit(examples);
  const short = (key: string, value: unknown) =>
    typeof value === "string" && key !== "category" ? shortened(value, limit!) : value;

  const attached = examples.filter(({ query }) => query.__attachments);
  const files = dataUrlsOf(attached.flatMap(({ query }) => inputOf(query).attachments));
  const data: PageData = { measures, versions, limit, files, queries: [] };
  yield JSON.stringify(data).slice(0, -"]}".length);
  for (const [at, example] of examples.entries()) {
    const rows = Map.groupBy(example.rows, (row) => `${row.version}`);
    const byVersion = names.map((name) => rows.get(name) && numbered(rows.get(name)!));
    const query = queryOf(example, byVersion, layout);
    yield (at > 0 ? "," : "") + JSON.stringify(query, limit ? short : undefined);
  }
  yield "]}";
}
