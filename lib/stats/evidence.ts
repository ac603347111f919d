/** What one metric's rows say of a challenger against the baseline. */
import type { Metric } from "../metrics.ts";
import { moments, tabulate, total } from "./descriptive.ts";
import { correctedEstimate, type LabelSample } from "./labels.ts";
import { compare } from "./layout.ts";
import type { Difference } from "./padded_t.ts";
import { directionOf } from "./scale.ts";
import { hasLeft, type Setup } from "./setup.ts";
import { INAPPLICABLE } from "./table.ts";
import { meansOf, type Sides } from "./units.ts";

/** A metric's value in each row, with its labels where they decide. */
export interface Evidence {
  metric: Metric;
  column: Float64Array;
  labelled?: LabelSample | null;
}

export function sidesOf({ units, baseline }: Setup, version: string, column: Float64Array): Sides {
  return [units.means(baseline, column), units.means(version, column)];
}

/** From the scored rows. */
export function estimateOf(setup: Setup, version: string, evidence: Evidence): Difference {
  return fromSides(setup, version, evidence, sidesOf(setup, version, decidingColumn(evidence)));
}

/** The same with the missing rows at their worst, either way; nothing where none is missing. */
export function worstCasesOf(setup: Setup, version: string, evidence: Evidence): Difference[] {
  const { range } = evidence.metric;
  const [a, b] = talliesOf(setup, version, evidence);
  if (!range || total(a.missing) + total(b.missing) === 0) return [];
  return [range.toReversed(), range].map(([ofBaseline, ofChallenger]) =>
    fromSides(setup, version, evidence, [meansOf(a, ofBaseline), meansOf(b, ofChallenger)])
  );
}

/** Each unit's share of rows with no score. One user's rows tend to be blank together. */
export function blanksOf(setup: Setup, version: string, evidence: Evidence): Sides | null {
  const tallies = talliesOf(setup, version, evidence);
  if (tallies.every(({ missing }) => total(missing) === 0)) return null;
  return tallies.map(({ scored, missing }) =>
    tabulate(scored.length, (unit) => missing[unit] / (scored[unit] + missing[unit]))
  ) as Sides;
}

function talliesOf(setup: Setup, version: string, evidence: Evidence) {
  const { units, baseline, design, overlaps } = setup;
  const owed = design === "paired" && !overlaps && !hasLeft(setup, version);
  return units.tallies([baseline, version], decidingColumn(evidence), owed);
}

function decidingColumn({ column, labelled }: Evidence): Float64Array {
  return labelled?.column ?? column;
}

function fromSides(setup: Setup, version: string, evidence: Evidence, sides: Sides): Difference {
  const { metric, column, labelled } = evidence;
  if (!labelled) return compare(setup, sides, metric.range !== null);
  const same = column.map((score, row) => labelled.column[row] === INAPPLICABLE ? NaN : score);
  const [onLabelled, onAll] = [same, column].map((each) => sidesOf(setup, version, each));
  return correctedEstimate(setup, sides, onLabelled, onAll, labelled.possible);
}

/**
 * The evidence with the marked rows counting as no `gain`, or as no `loss`. Each is held to the
 * other version's score on its query or, where there is none, to the usual score of the baseline.
 */
export function without(
  effect: "gain" | "loss",
  marks: ArrayLike<number>,
  { table, baseline, design }: Setup,
  version: string,
  evidence: Evidence,
): Evidence {
  const { queryOfRow, versionOfRow, versions } = table;
  const limit = (effect === "gain") === (directionOf(evidence.metric) > 0) ? Math.min : Math.max;
  const ofBaseline = versions.list.indexOf(baseline);
  function levelled(column: Float64Array): Float64Array {
    const unmarked = tabulate(column.length, (row) => marks[row] > 0 ? NaN : column[row]);
    const usual = [baseline, version].map((name) => moments(table.means(name, unmarked)).mean)
      .find(Number.isFinite) ?? NaN;
    const [a, b] = [baseline, version].map((name) => table.means(name, column));
    return tabulate(column.length, (row) => {
      if (!(marks[row] > 0 && column[row] < INAPPLICABLE)) return column[row];
      const others = versionOfRow[row] === ofBaseline ? b : a;
      const paired = design === "paired" ? others[queryOfRow[row]] : NaN;
      const reference = Number.isNaN(paired) ? usual : paired;
      return Number.isNaN(reference) ? column[row] : limit(column[row], reference);
    });
  }
  const { metric, column, labelled } = evidence;
  return {
    metric,
    column: levelled(column),
    labelled: labelled && { ...labelled, column: levelled(labelled.column) },
  };
}

/** The evidence as if no answer had lost by the default token limit; `null` where none met it. */
export function withoutCutOffs(setup: Setup, version: string, evidence: Evidence): Evidence | null {
  const cut = setup.table.column("is cut_by_default");
  return cut && without("loss", cut, setup, version, evidence);
}
