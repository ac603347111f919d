/** Says what is about to be asked, and what it may cost. */
import { BETTER, GENERAL_CRITERION } from "../../experiment/criteria.ts";
import { shownPath } from "../../experiment/folders.ts";
import { hashOfVersion } from "../../experiment/identity.ts";
import { inputOf } from "../../experiment/input.ts";
import { canFailQuery } from "../../metrics.ts";
import type { Query } from "../../records.ts";
import { describeScoring } from "../../scorers/scoring.ts";
import type { Version } from "../../experiment/versions.ts";
import type { Model } from "../../models/model.ts";
import { type Block, heading, list, paragraph, table } from "../../report/blocks.ts";
import { counted, formatCount, formatUsd, listed } from "../../text/format.ts";
import { withDisplay } from "../../report/notebook.ts";
import { announce } from "../../report/progress.ts";
import { projectNotes } from "./changed_files.ts";
import { type CostEstimate, estimateRun } from "./estimate.ts";
import { modelNotes } from "../analyze/notes.ts";
import type { Prepared } from "./prep.ts";

/** The plan that was displayed for each result of `prep`, so that it is not shown twice. */
const plansSeen = new WeakMap<Prepared, string>();

export function withPlan(experiment: Prepared, costs: CostEstimate): Prepared {
  const blocks = planBlocks(experiment, costs);
  return withDisplay(experiment, () => {
    plansSeen.set(experiment, JSON.stringify(blocks));
    return blocks;
  });
}

/**
 * Shows the plan, and returns the estimate in it. A stage that goes on from `origin` does not
 * repeat a plan that was seen, nor show one with nothing to pay.
 */
export async function announcePlan(experiment: Prepared, origin?: Prepared): Promise<CostEstimate> {
  const costs = await estimateRun(experiment);
  const blocks = planBlocks(experiment, costs);
  const isPaidFor = costs.reused?.answers === costs.answers && costs.reused.restJudgeCalls === 0;
  const isOld = origin && (plansSeen.get(origin) === JSON.stringify(blocks) || isPaidFor);
  if (!experiment.settings.quiet && !isOld) await announce(blocks);
  return costs;
}

/** For a `judge` that runs alone. The cost and the calls are those of judging every answer. */
export async function announceScoring(
  { settings, scoring }: Pick<Prepared, "settings" | "scoring">,
  { answers, judgeCost, judgeCalls }: CostEstimate,
): Promise<void> {
  if (settings.quiet) return;
  const price = judgeCost ? `, for about ${formatUsd(judgeCost)} if none is scored yet` : "";
  const model = scoring.model
    ? `, on ${describeModel(scoring.model)}: at most ${counted(judgeCalls, "call")}${price}`
    : "";
  await announce([
    paragraph(`Scoring ${counted(answers, "answer")} with ${describeScoring(scoring)}${model}.`),
  ]);
}

/** The likely cost, without what is reused. */
function costToCome({ reused, likelyCost }: CostEstimate): number | null {
  return reused ? reused.restCost : likelyCost;
}

export function planBlocks(experiment: Prepared, costs: CostEstimate): Block[] {
  const { name, out, settings, queries, versions, rounds, scoring, warnings } = experiment;
  const { reused } = costs;
  const metrics = scoring.metrics.map(({ name }) => name);
  const hasCriterion = metrics.includes(BETTER) && !settings.scorers?.[BETTER];
  const answers = counted(costs.answers - (reused?.answers ?? 0), "answer");
  const judgeCalls = reused?.restJudgeCalls ?? costs.judgeCalls;
  const judging = `, and at most ${
    formatCount(judgeCalls)
  } to the judge, apart from retries and checks of refusals`;
  const cost = costToCome(costs);
  const facts = {
    ...Object.fromEntries(versions.map((each) => [`Version ${each.name}`, describeVersion(each)])),
    "Queries": `${formatCount(queries.length)}, ${settings.design} design`,
    "Rounds": `${rounds}`,
    "Must pass": describeMustPass(experiment),
    "Metrics": [...new Set([settings.metric ?? [], metrics].flat())].join(", "),
    "Judge": describeScoring(scoring) + (scoring.model ? `, ${describeModel(scoring.model)}` : ""),
    "It sees": scoring.model && describeInput(queries[0]),
    "Criterion": hasCriterion && (settings.criterion ?? GENERAL_CRITERION),
    "Reused": reused && `${counted(reused.answers, "answer")}, unless the model has changed`,
    "Calls": `${settings.earlyStop ? "at most " : ""}${answers}${judgeCalls > 0 ? judging : ""}`,
    "Cost": cost === null ? "unknown" : `about ${formatUsd(cost)}`,
    "Folder": shownPath(out),
  };
  const rows = Object.entries(facts).flatMap(([fact, text]) => text ? [[fact, text]] : []);
  const notes = [
    modelNotes(experiment),
    projectNotes(experiment),
    warnings,
    planWarnings(experiment, costs),
  ].flat();
  return [
    heading(`Plan: ${name}`),
    table(["", ""], rows),
    ...notes.length > 0 ? [list(notes)] : [],
  ];
}

/** Warnings about settings that are likely, though not certain, to leave no verdict. */
function planWarnings(
  { settings: { rule, metric, criterion, scorers, budget }, rounds, scoring, versions }: Prepared,
  costs: CostEstimate,
): string[] {
  const isVague = !criterion && !scorers && !metric &&
    scoring.metrics.every(({ name }) => name === BETTER || name === "valid_json");
  return [
    isVague &&
    'The judge does not see your prompts. State the task and what better means: --criterion "Which reply solves the problem better?"',
    new Set(versions.map(hashOfVersion)).size === 1 &&
    "The versions are the same, so this measures only the noise.",
    (costToCome(costs) ?? 0) > (budget ?? Infinity) &&
    `The budget of ${formatUsd(budget)} may end the run before its last query.`,
    rule === "floor" && rounds < 2 && "--rule floor cannot decide on one round.",
    metric === "cost" && costs.likelyCost === null &&
    "A price is unknown. Unless the server reports costs, --metric cost needs it under prices.",
  ].filter((warning) => typeof warning === "string");
}

/** Such as "8 queries, by polite and meets (on 6)", which shows any gap in the coverage. */
function describeMustPass({ queries, scoring }: Prepared): string | false {
  const marked = queries.filter((query) => query.must_pass);
  const guards = scoring.scorers.filter(({ metric }) => canFailQuery(metric)).map((scorer) => {
    const covered = marked.filter((query) => !scorer.whyNot?.(query)).length;
    return scorer.metric.name + (covered < marked.length ? ` (on ${formatCount(covered)})` : "");
  });
  return marked.length > 0 && `${counted(marked.length, "query")}, by ${listed(guards)}`;
}

/** Lists what the judge sees, so that a missing column is noticed before any call is paid for. */
function describeInput(query: Query): string {
  const { columns, chat, attachments } = inputOf(query);
  const files = new Set(attachments.map(({ column }) => `the files of ${column}`));
  return listed([
    ...Object.keys(columns),
    ...chat.length > 0 ? ["the chat"] : [],
    ...files,
    "the answers",
  ]);
}

function describeVersion(version: Version): string {
  if (version.kind === "chat") {
    return `${describeModel(version.model)}, temperature ${version.temperature}`;
  }
  const { code } = version;
  if (typeof code === "object") return code.url;
  return typeof code === "string" ? shownPath(code) : "a function";
}

function describeModel({ name, endpoint }: Model): string {
  return `${name} ${endpoint ? `at ${new URL(endpoint.url).host}` : "on this machine"}`;
}
