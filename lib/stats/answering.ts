/** The check that a version answers, and that its lead or its saving is not made of silence. */
import { metricNamed, scoreMetric } from "../metrics.ts";
import { costBasisOf } from "./cost.ts";
import { moments, tabulate, total } from "./descriptive.ts";
import { estimateOf, type Evidence, sidesOf, without } from "./evidence.ts";
import { compare } from "./layout.ts";
import { type CheckLine, checkOf, isHarm, levelOf, lossOf, type Side } from "./line.ts";
import type { NonAnswers } from "./non_answers.ts";
import { bar, type Difference } from "./padded_t.ts";
import { isInterim, type Setup } from "./setup.ts";
import type { Check, Comparison } from "./verdict.ts";

export const ANSWERING = scoreMetric("answering", "measurement");

/** A few stray refusals or failed calls hold nothing back. */
const SUSPECT_BEYOND = 0.05;

/** So many more answers of one word are a change of kind. */
const SHRUNK_BEYOND = 0.2;

/** The deciding metric's evidence, and what it shows. */
export interface Lead {
  evidence: Evidence;
  observed: Difference;
  standing: Comparison["standing"];
}

/** The baseline's check, then the challenger's. */
export function answeringChecks(setup: Setup, version: string, marks: NonAnswers, lead: Lead) {
  const setting = setup.options.checks?.answering;
  const cut = setup.table.column("is cut_by_default");
  const lineOf = (missed: Float64Array): CheckLine => {
    const answered = (isExcused: (row: number) => boolean) =>
      sidesOf(
        setup,
        version,
        tabulate(missed.length, (row) => isExcused(row) ? 1 : 1 - missed[row]),
      );
    const sides = answered(() => false);
    return {
      ...{ name: "answering", kind: "answering", part: null, metric: ANSWERING, setting, among: 1 },
      means: sides.map((side) => moments(side).mean),
      estimate: compare(setup, sides, true),
      uncut: cut && compare(setup, answered((row) => cut[row] > 0), true),
      suspectBeyond: SUSPECT_BEYOND,
    };
  };
  const [all, doubtful] = [lineOf(marks.all), lineOf(marks.doubtful)];
  const decisive = setting ? all : lineOf(marks.unchecked);
  const level = levelOf(setup, all);

  return ([0, 1] as const).flatMap((side): Check[] => {
    const shown = checkOf(setup, version, all, side);
    if (shown.value === null) return [];
    const { status, cause, figure, gain, moreQueries } = checkOf(setup, version, decisive, side);
    const missed = missesOf(setup, shown.version, marks);
    const check = { ...shown, status, cause, figure, gain, moreQueries, missed };
    const failing = (status: Check["status"], cause: Check["cause"], figure: number | null) => [
      { ...check, status, cause, figure, gain: false, moreQueries: null },
    ];
    if (status === "broken" || cause === "cut_off") return [check];
    const hollow = shown.value < 1 && hollowGain(setup, version, marks.all, lead, side);
    if (hollow || shown.value === 0) {
      const isMostlyCut = (missed.cut_by_default ?? 0) > total(Object.values(missed)) / 2;
      if (isMostlyCut) return failing("open", "cut_off", null);
      // At an early look, what is left of a lead may yet prove enough.
      const isSure = shown.value === 0 ||
        (!isInterim(setup) && isHarm(all, all.estimate, level, side));
      const { cause, left } = hollow || { cause: "worse" as const, left: null };
      return failing(isSure ? "broken" : "open", cause, left);
    }
    const shrunk = side === 1 && !setting && isHarm(all, doubtful.estimate, level, side) &&
      lossOf(ANSWERING, doubtful.estimate, side) - lossOf(ANSWERING, all.estimate, side) >
        SHRUNK_BEYOND;
    return shrunk ? failing("open", "one_word", null) : [check];
  });
}

function missesOf({ table }: Setup, version: string, { all, causeOf }: NonAnswers) {
  const [{ versionOfRow }, wanted] = [table, table.versions.list.indexOf(version)];
  const missed: Check["missed"] = {};
  all.forEach((mark, row) => {
    const cause = mark > 0 && versionOfRow[row] === wanted && causeOf(row);
    if (cause) missed[cause] = (missed[cause] ?? 0) + 1;
  });
  return Object.fromEntries(Object.entries(missed).sort()) as typeof missed;
}

/** A side's lead or, with none, its saving, if it does not survive when non-answers earn nothing. */
function hollowGain(setup: Setup, version: string, marks: Float64Array, lead: Lead, side: Side) {
  const other = side ? 0 : 1;
  const earned = (evidence: Evidence) =>
    estimateOf(setup, version, without("gain", marks, setup, version, evidence));
  // Stripped of its floor too: a lead within it may yet be confirmed by labels.
  const plainly = ({ metric }: Evidence, estimate: Difference) => {
    const line = { metric: { ...metric, floor: 0 }, among: 1 };
    return isHarm(line, estimate, levelOf(setup, line), other);
  };

  const { evidence, observed } = lead;
  if (plainly(evidence, observed)) {
    const left = earned(evidence);
    const floor = evidence.labelled ? 0 : evidence.metric.floor ?? 0;
    const [before, after] = [observed, left].map((each) => lossOf(evidence.metric, each, other));
    const survives = plainly(evidence, left) && (after > floor || before <= floor);
    return !survives && { cause: "lead" as const, left: (side ? 1 : -1) * left.difference + 0 };
  }

  const basis = costBasisOf(setup);
  const trails = lossOf(evidence.metric, observed, side) > bar(observed, setup.level);
  if (!basis || side === 0 || (trails && lead.standing !== "proven_tie")) return false;
  const cost = { metric: metricNamed(basis), column: setup.table.column(basis)! };
  const [saving, left] = [estimateOf(setup, version, cost), earned(cost)];
  const survives = plainly(cost, saving) ? plainly(cost, left) : left.difference < 0;
  return saving.difference < 0 && !survives && { cause: "saving" as const, left: null };
}
