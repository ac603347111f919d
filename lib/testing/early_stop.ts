/** An early-stopping run over rows that are all known beforehand. */
import type { Row } from "../records.ts";
import { decideTable } from "../stats/decide.ts";
import { lookSizes, takeLook } from "../stats/early_stop.ts";
import { Table } from "../stats/table.ts";
import type { Look, TrialOptions, Verdict } from "../stats/verdict.ts";

/** `queries` holds each query's rows, in the order of asking. `calls` is the share of them used. */
export function stopEarly(
  queries: Row[][],
  options: TrialOptions,
): { verdict: Verdict; calls: number } {
  const table = new Table(options.metrics.map(({ name }) => name));
  let look: Look = { number: 0, plannedUnits: queries.length };
  let asked = 0;
  for (const { number, units } of lookSizes(queries.length)) {
    for (const row of queries.slice(asked, asked = units).flat()) {
      if (!look.dropped?.[row.version]) table.add(row);
    }
    look = takeLook(table, options, { ...look, number });
    if (look.stopped) break;
  }
  const verdict = decideTable(table, { ...options, look });
  return { verdict, calls: table.size / queries.flat().length };
}
