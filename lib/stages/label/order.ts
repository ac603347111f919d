/**
 * The seeded order of labelling. It comes from a hash of each query's text, so that it is the same
 * in every try, whatever the ids, the order of the file and `--seed`.
 */
import { byQuery } from "../../experiment/imported_run.ts";
import { hashOf } from "../../hash.ts";
import type { Message, Query, QueryRows, Row } from "../../records.ts";
import type { Queries } from "../../stats/queries.ts";
import type { Run } from "../../store/run.ts";
import { textOf } from "../../tables/cells.ts";

/** The most units to offer: more than anyone labels, and few enough to hold in memory. */
const MOST_UNITS = 5000;

export function normalized(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}

/** The filled cells among `columns`. If this changed, stored labels would lose their places. */
export function textsToHash(query: Query | Row, columns: string[]): [string, string][] {
  const first = ["question", "context"].filter((name) => columns.includes(name));
  return [...new Set([...first, ...columns.toSorted()])].flatMap((name): [string, string][] => {
    const cell = query[name];
    const files = (query as Query).__attachments?.filter(({ column }) => column === name) ?? [];
    const text = files.length > 0
      ? files.map(({ hash }) => hash).join()
      : name === "__conversation" && Array.isArray(cell)
      ? cell.map(({ role, content }: Message) => `${role}: ${textOf(content)}`).join("\n\n")
      : (name === "ground_truth" ? [cell].flat() : [cell]).map(textOf).join("\n");
    return text.trim() ? [[name, normalized(text)]] : [];
  });
}

/** A number by which a row's unit is sorted, drawn from its group or from its query's `columns`. */
export function rankOf({ group, query_id }: Row, query: Query | Row, columns: string[]): number {
  const content = textsToHash(query, columns);
  return drawFrom(group ? ["group", group] : content.length > 0 ? content : query_id);
}

/** The first units of the order, grouped as in the statistics. `ranks` has one rank per query. */
export async function unitsInOrder(
  run: Run,
  queries: Queries,
  ranks: number[],
): Promise<QueryRows[][]> {
  const grouping = queries.units();
  const unitOf = (query: number): number => grouping?.ofQuery[query] ?? query;
  const ofUnit: number[] = [];
  const copies = new Map<number, number>();
  ranks.forEach((rank, query) => {
    if (unitOf(query) in ofUnit) return;
    // In a log, the same words from two people are two units, so each gets its own rank.
    const copy = copies.get(rank) ?? 0;
    copies.set(rank, copy + 1);
    ofUnit[unitOf(query)] = copy === 0 ? rank : drawFrom([rank, copy]);
  });
  const first = new Set(
    [...ofUnit.keys()].sort((a, b) => ofUnit[a] - ofUnit[b]).slice(0, MOST_UNITS),
  );
  const ids = new Set(queries.ids.filter((_, query) => first.has(unitOf(query))));
  const byUnit = Map.groupBy(
    (await run.queries(ids)).flatMap(({ rows }) => rows),
    ({ query_id, group }) => unitOf(queries.indexOf(query_id, group || undefined)),
  );
  return evenByArm([...first].map((unit) => byUnit.get(unit)!)).map(byQuery);
}

/** A split is labelled in equal numbers from each arm, however unequal its shares. */
function evenByArm(units: Row[][]): Row[][] {
  if (units.some((rows) => rows.some(({ version }) => version !== rows[0].version))) return units;
  const arms = Map.groupBy(units, ([{ version }]) => version).values();
  const turns = new Map(arms.flatMap((arm) => arm.map((unit, turn) => [unit, turn] as const)));
  return units.toSorted((a, b) => turns.get(a)! - turns.get(b)!);
}

function drawFrom(seed: unknown): number {
  return parseInt(hashOf("label", seed).slice(0, 13), 16);
}
