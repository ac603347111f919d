/** An experiment's metrics, each with its scorer. This is the one place that resolves them. */
import { InputError } from "../errors.ts";
import { chooseModel, isLocal, judgeChoice, modelNameOf } from "../experiment/choose_models.ts";
import type { FullSettings } from "../experiment/settings.ts";
import type { ScorerSettings } from "../experiment/version_settings.ts";
import { asksModel, declared, MEASUREMENTS, type Metric, scoreMetric } from "../metrics.ts";
import { revisionOf } from "../models/app/revision.ts";
import type { Model } from "../models/model.ts";
import type { Query } from "../records.ts";
import { CHECK_NAMES } from "../stats/guardrails.ts";
import { ANSWER_COLUMNS } from "../store/run.ts";
import { assertionScorer, rubricsOf } from "./assertions.ts";
import { betterScorer } from "./better.ts";
import { pairwiseScorer, rubricScorer } from "./by_criterion.ts";
import { type Correctness, correctnessFor } from "./correctness/correctness.ts";
import { faithfulnessBy } from "./faithfulness.ts";
import { validJsonScorer } from "./json_schema.ts";
import { LEXICAL_FLOOR } from "./lexical/lexical.ts";
import { MARKS } from "./marks.ts";
import type { Scorer } from "./scorer.ts";
import { TOOL_USE, toolsExpectedBy, toolUse } from "./tool_use.ts";
import { functionScore } from "./user_function.ts";

export interface Scoring {
  /** How faithfulness is scored; `null` when it is not. */
  judge: NonNullable<FullSettings["judge"]> | null;
  /** `null` with no ground truth. */
  correctness: Correctness | null;
  /** `null` when no scorer calls a model. */
  model: Model | null;
  /** In order of priority: the first one's metric decides by default. */
  scorers: Scorer[];
  metrics: Metric[];
}

export interface ScoringOptions {
  /** Whether some version is an app, which may return its own context and metrics. */
  retrieves?: boolean;
  /** The stored revisions of function scorers that will not be called, by name. */
  revisions?: Record<string, string>;
}

const MEASURES = MEASUREMENTS.map(({ name }) => name);
const TAKEN = [...ANSWER_COLUMNS, ...MEASURES, ...MARKS, "faithfulness", "correctness"];

export async function chooseScoring(
  settings: FullSettings,
  queries: Query[],
  { retrieves, revisions }: ScoringOptions = {},
): Promise<Scoring> {
  const canJudge = hasJudge(settings);
  // To ask for the lexical judge and name no model is to ask for no calls.
  const readsAnswers = canJudge && (settings.judge !== "lexical" || namesJudge(settings));
  const correctness = queries.some((query) => query.ground_truth || query.__assertions)
    ? correctnessFor(queries, settings, readsAnswers)
    : null;
  if (settings.judge === "reference" && !correctness) {
    throw new InputError("--judge reference needs a ground_truth column, and there is none.");
  }
  const chosen = settings.judge ?? (canJudge ? "llm" : "lexical");
  const hasContexts = retrieves || queries.some((query) => query.context);
  const judge = hasContexts || chosen === "reference" ? chosen : null;

  const own = Object.entries(settings.scorers ?? {})
    .map(([name, scorer]) => ownScorer(name, scorer, settings, revisions?.[name]));
  const byAssertions = await assertionScorer(queries);
  const scorers: Scorer[] = [
    ...judge
      ? [
        judge === "reference"
          ? byTruth("faithfulness", correctness!, byAssertions)
          : faithfulness(judge, settings.abstentions),
      ]
      : [],
    ...correctness ? [byTruth("correctness", correctness, byAssertions)] : [],
    ...["rubric", "pairwise", "function"]
      .flatMap((method) => own.filter(({ metric }) => metric.method === method)),
  ];
  const validJson = await validJsonScorer(
    settings,
    Boolean(correctness?.details.includes("fields")),
  );
  if (validJson && !settings.scorers?.valid_json) scorers.push(validJson);
  if (queries.some(toolsExpectedBy) && !settings.scorers?.[TOOL_USE]) {
    scorers.push({ metric: scoreMetric(TOOL_USE, "function"), score: toolUse });
  }
  const better = canJudge && betterScorer(settings, queries, scorers);
  if (better) scorers.splice(settings.criterion || settings.metric ? 0 : scorers.length, 0, better);
  const deciding = scorers.find(({ metric }) => metric.name === (settings.metric ?? metric.name));
  if (deciding) deciding.metric = withFlags(deciding.metric, settings);
  const metrics = scorers.map(({ metric }) => metric);
  // Whether an app returns the deciding metric is unknown until it runs.
  if (retrieves && settings.metric && !isTaken(settings.metric, { scorers })) {
    metrics.push(declared(appMetric(settings.metric), settings));
  }
  const callsJudge = metrics.some(asksModel) || correctness?.asksJudge ||
    queries.some((query) => rubricsOf(query).length > 0);
  const model = callsJudge ? await chooseModel(judgeChoice(settings), settings) : null;
  return { judge, correctness, model, scorers, metrics };
}

/** Whether a model that can judge was named or already answers. An API key alone is not enough. */
export function hasJudge(settings: FullSettings): boolean {
  if (namesJudge(settings)) return true;
  const { judge, model, baseUrl, versions, scorers = {}, environment } = settings;
  const choice = judgeChoice(settings);
  const isServing = Object.values(versions ?? {}).some((version) =>
    !version.function && !version.url &&
    (version.baseUrl ?? baseUrl) === (choice.baseUrl ?? baseUrl)
  );
  const isAskedFor = judge === "llm" || judge === "claims" ||
    Object.values(scorers).some(({ rubric, pairwise }) => rubric || pairwise);
  // An experiment stores OPENAI_BASE_URL as if it were given, so trust `baseUrl` only for a log.
  const namesServer = !versions && baseUrl && baseUrl !== environment.get("OPENAI_BASE_URL");
  return Boolean(model || isServing || isAskedFor || namesServer) &&
    !isLocal(modelNameOf(choice, settings));
}

function namesJudge({ judgeModel, judgeBaseUrl }: FullSettings): boolean {
  return Boolean(judgeModel || judgeBaseUrl);
}

/** A metric that an app returns. Only the user can say which direction is better. */
export function appMetric(name: string): Metric {
  return { name, range: null, better: null, method: "measurement" };
}

/** Whether an app's metric of this name would clash with a built-in column or check. */
export function isTaken(name: string, { scorers }: Pick<Scoring, "scorers">): boolean {
  const others = ["valid_json", TOOL_USE, "preference", "id", ...CHECK_NAMES];
  return TAKEN.includes(name) || others.includes(name) || name in Object.prototype ||
    /_(reason|applies|scale|label|skipped)$/.test(name) ||
    scorers.some(({ metric, details = [] }) =>
      name === metric.name || details.some((key) => name === `${metric.name}_${key}`)
    );
}

function withFlags(metric: Metric, settings: FullSettings): Metric {
  const [low, high] = settings.range ?? [0, 1];
  if (metric.method === "function" || (low <= 0 && high >= 1)) return declared(metric, settings);
  throw new InputError(`--range does not fit: ${metric.name} runs from 0 to 1.`);
}

function byTruth(name: string, byMatch: Correctness, byAssertions: Scorer["score"]): Scorer {
  return {
    metric: scoreMetric(name, "match"),
    details: byMatch.details,
    whyNot: (query) => query.__assertions || query.ground_truth ? undefined : "no ground truth",
    judgeCalls(query, answer) {
      // Under `--judge reference` two metrics share each call.
      if (name !== "correctness") return 0;
      if (query.__assertions) return rubricsOf(query).length;
      return Number(
        answer === undefined ? byMatch.asksJudge : byMatch.needsJudge({ query, answer }),
      );
    },
    score: (sample, ask) => (sample.query.__assertions ? byAssertions : byMatch.score)(sample, ask),
  };
}

function faithfulness(
  judge: Exclude<Scoring["judge"], "reference" | null>,
  abstentions?: string[],
): Scorer {
  const metric = scoreMetric("faithfulness", judge);
  return {
    metric: judge === "lexical" ? { ...metric, floor: LEXICAL_FLOOR } : metric,
    details: judge === "claims" ? ["claims"] : [],
    judgeCalls: () => ({ lexical: 0, llm: 1, claims: 2 })[judge],
    score: faithfulnessBy(judge, abstentions),
  };
}

/** The metric of a user's scorer. An unbounded one has no direction until the user gives it. */
export function ownMetric(name: string, scorer: ScorerSettings): Metric {
  const method = scorer.rubric ? "rubric" : scorer.pairwise ? "pairwise" : "function";
  const better = scorer.range === null ? null : "higher";
  return declared({ ...scoreMetric(name, method), better }, scorer);
}

function ownScorer(
  name: string,
  scorer: ScorerSettings,
  settings: FullSettings,
  known?: string,
): Scorer {
  // `has_label` is a fair name, but `correctness_label` would be read as people's labels.
  const labelled = /^(.+)_(label|skipped|waiting)$/.exec(name)?.[1];
  const isLabels = [...TAKEN, "better", ...Object.keys(settings.scorers!)].includes(labelled!);
  if (TAKEN.includes(name) || isLabels || /_(reason|applies|scale)$/.test(name)) {
    throw new InputError(`scorers.${name}: that column is taken. Name it otherwise.`);
  }
  const { rubric, pairwise, function: code, maxCost, maxMemory, steps } = scorer;
  const metric = ownMetric(name, scorer);
  if (rubric) return { ...rubricScorer(name, rubric, steps), metric };
  if (pairwise) return { ...pairwiseScorer(name, pairwise), metric };
  const revision = known
    ? { revision: known }
    : revisionOf(`scorers.${name}`, code!, settings, scorer.revision);
  return {
    metric,
    own: { code: code!, ...revision, maxCost, maxMemory },
    score: (sample, _, call) => functionScore(metric.range, sample, call!),
  };
}

/** Throws unless there will be a metric to decide on. `hint` is added to the message. */
export function checkMetric(metric: string | undefined, metrics: Metric[], hint = ""): void {
  const names = metrics.map(({ name }) => name);
  if (metric ? [...names, ...MEASURES].includes(metric) : names.length > 0) return;
  const remedy = "Faithfulness needs a context column, and correctness a ground_truth column; " +
    `or say what is better with --criterion, and name a --judge-model. ${hint}`.trimEnd();
  throw new InputError(
    metric
      ? `--metric ${metric} is not among this experiment's metrics: ` +
        `${[...names, ...MEASURES].join(", ")}. ${remedy}`
      : `There is nothing to score. ${remedy}`,
  );
}

/** The columns that judging adds, in order. */
export function scoreColumns({ scorers, model }: Scoring): string[] {
  const names = scorers.map(({ metric }) => metric.name);
  return [
    ...new Set(["faithfulness", "correctness", "abstained", ...names, "answerable", ...MARKS]),
    ...model || scorers.some(({ own }) => own) ? ["judge_cost"] : [],
    ...names.map((name) => `${name}_reason`),
    ...scorers.flatMap(({ metric, details = [] }) => details.map((key) => `${metric.name}_${key}`)),
    ...names.flatMap((name) => [`${name}_applies`, `${name}_scale`]),
  ];
}

/** How the answers are scored, as a phrase. */
export function describeScoring({ judge, correctness, metrics, scorers }: Scoring): string {
  const match = correctness && `a match with the ground truth (${correctness.description})`;
  const first = judge ? `the ${judge} judge` : metrics.some(asksModel) && "a model judge";
  return [first, match].filter(Boolean).join(" and ") ||
    (scorers.length > 0 ? "your own scorers" : "your labels");
}

/** The most calls that one scorer makes. A pairwise scorer's two calls serve two answers. */
export function judgeCallsOf(scorer: Scorer, query: Query, answer?: string): number {
  if (scorer.whyNot?.(query)) return 0;
  return scorer.judgeCalls?.(query, answer) ?? Number(asksModel(scorer.metric));
}
