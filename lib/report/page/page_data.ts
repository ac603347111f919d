/** The answers as the page's script takes them: already worded, and of a bounded size. */
import type { Query, QueryRows, Row } from "../../records.ts";
import { doesNotApply, readNumber } from "../../stats/cells.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { signed, truncate } from "../../text/format.ts";
import { labelOf, merit, metricFormat, metricNames, summaryFormat } from "../metric_format.ts";

/** Characters of users' and models' text in one page. Past it, the longest texts are cut. */
const TEXT_BUDGET = 16_000_000;
const LONGEST_TEXT = 32_000;

type Labelled = [label: string, text: string];

interface Answer {
  /** Rounds that gave the same answer and scores are shown once. */
  rounds?: string;
  text?: string;
  /** Why there is no text. */
  absent?: string;
  scores: string[];
  flags: string[];
  reasons: Labelled[];
  claims?: { statement: string; supported: boolean }[];
  context?: string;
}

/** One version's answers to a query. */
interface Side {
  mean: string;
  /** Against the baseline, above 0 being better; `change` is the same as it is printed. */
  gain?: number;
  change?: string;
  flipped: boolean;
  answers: Answer[];
}

interface PageQuery {
  id: string;
  question?: string;
  expected?: string;
  category?: string;
  inputs: Labelled[];
  /** The merit of the worst version's mean. */
  worst?: number;
  /** In the order of `versions`; `null` for one that was not asked. */
  sides: (Side | null)[];
}

export interface PageData {
  metric: string;
  /** The baseline first. */
  versions: string[];
  queries: PageQuery[];
}

function textOf(value: unknown): string | undefined {
  if (value === null || value === undefined || value === "") return undefined;
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Imported rows can hold numbers as text. */
function scoreOf(row: Row, column: string): number | null {
  const cell = row[column];
  const value = typeof cell === "number" ? cell : readNumber(cell);
  return Number.isFinite(value) ? value : null;
}

function claimsOf({ faithfulness_claims: json }: Row): Answer["claims"] {
  if (typeof json !== "string") return undefined;
  try {
    return (JSON.parse(json) as NonNullable<Answer["claims"]>)
      .map(({ statement, supported }) => ({ statement: `${statement}`, supported: !!supported }));
  } catch {
    // An imported column of this name can hold anything.
    return undefined;
  }
}

function answerOf(row: Row, query: Query, columns: string[]): Answer {
  const [metric] = columns;
  const text = textOf(row.answer);
  const applies = !doesNotApply(row, metric, row[`${metric}_applies`]);
  return {
    text,
    absent: text ? undefined : row.error ? `The call failed: ${row.error}` : "No text.",
    scores: columns.flatMap((column) => {
      const score = scoreOf(row, column);
      return score === null ? [] : `${labelOf(column)} ${summaryFormat(column)(score)}`;
    }),
    flags: [
      applies && scoreOf(row, metric) === null && "unscored",
      scoreOf(row, "abstained") === 1 && "declined",
      row.finish_reason === "length" && "cut off",
    ].filter((flag) => flag !== false),
    reasons: columns.flatMap((column): Labelled[] => {
      const reason = textOf(row[`${column}_reason`]);
      return reason ? [[`On ${labelOf(column)}`, reason]] : [];
    }),
    claims: claimsOf(row),
    context: row.context === query.context ? undefined : textOf(row.context),
  };
}

function distinctAnswers(rows: Row[], query: Query, columns: string[]): Answer[] {
  const answers = rows.map((row, at) => ({
    round: row.round ?? at + 1,
    answer: answerOf(row, query, columns),
  }));
  if (answers.length === 1) return [answers[0].answer];
  const alike = Map.groupBy(answers, ({ answer }) => JSON.stringify(answer));
  return [...alike.values()].map((same) => ({
    ...same[0].answer,
    rounds: `Round${same.length > 1 ? "s" : ""} ${same.map(({ round }) => round).join(", ")}`,
  }));
}

function queryOf({ query, rows }: QueryRows, verdict: Verdict, columns: string[], order: string[]) {
  const { id, question, ground_truth: truth, category, ...inputs } = query;
  const format = metricFormat(verdict);
  const byVersion = Map.groupBy(rows, (row) => `${row.version}`);
  const scores = order.map((name) =>
    (byVersion.get(name) ?? []).flatMap((row) => scoreOf(row, verdict.metric) ?? [])
  );
  const means = scores.map((own) => own.reduce((sum, score) => sum + score, 0) / own.length);
  const merits = means.filter(Number.isFinite).map((mean) => merit(verdict, mean));
  return {
    id: `${id}`,
    question: textOf(question),
    expected: Array.isArray(truth) ? truth.join(" · ") : textOf(truth),
    category: textOf(category),
    inputs: Object.entries(inputs).flatMap(([column, value]): Labelled[] => {
      const text = textOf(value);
      return text ? [[column, text]] : [];
    }),
    worst: merits.length > 0 ? Math.min(...merits) : undefined,
    sides: order.map((name, at): Side | null => {
      const own = byVersion.get(name);
      if (!own) return null;
      const raw = means[at] - means[0];
      const difference = Math.abs(raw) < 1e-12 ? 0 : raw;
      return {
        mean: format(means[at]),
        ...at > 0 && !Number.isNaN(difference) &&
          { gain: merit(verdict, difference), change: signed(difference, format) },
        flipped: scores[at].some((score) => score !== scores[at][0]),
        answers: distinctAnswers(own, query, columns),
      };
    }),
  };
}

/** The longest that a text may be for all the texts to fit the budget. */
function lengthLimit(data: PageData): number {
  const lengths: number[] = [];
  const visit = (value: unknown) => {
    if (typeof value === "string") lengths.push(value.length);
    else if (value && typeof value === "object") Object.values(value).forEach(visit);
  };
  visit(data);
  const total = (limit: number) => lengths.reduce((sum, each) => sum + Math.min(each, limit), 0);
  let limit = LONGEST_TEXT;
  while (limit > 100 && total(limit) > TEXT_BUDGET) limit = Math.floor(limit * 0.8);
  return limit;
}

/** The page's data as JSON, a query at a time: as one string it would be copied several times. */
export function* pageJson(verdict: Verdict, examples: QueryRows[]): Iterable<string> {
  const { baseline, metric } = verdict;
  const versions = [baseline, ...verdict.order.filter((name) => name !== baseline)];
  const columns = metricNames(verdict);
  const queries = examples.map((example) => queryOf(example, verdict, columns, versions));
  const data: PageData = { metric: labelOf(metric), versions, queries };
  const limit = lengthLimit(data);
  const shortened = (_: string, value: unknown) =>
    typeof value === "string" ? truncate(value, limit) : value;

  yield JSON.stringify({ ...data, queries: [] }).slice(0, -"]}".length);
  for (const [at, query] of queries.entries()) {
    const whole = JSON.stringify(query);
    yield (at > 0 ? "," : "") + (whole.length > limit ? JSON.stringify(query, shortened) : whole);
  }
  yield "]}";
}
