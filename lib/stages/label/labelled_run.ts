/** A run whose rows carry the stored labels that count. */
import type { Settings } from "../../experiment/settings.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import type { Run } from "../../store/run.ts";
import { counted } from "../../text/format.ts";
import { scoresOf } from "./cards.ts";
import { PREFERENCE } from "./criterion.ts";
import { hasStoredLabels } from "./stored.ts";
import {
  hasLabels,
  isOpen,
  itemsOf,
  type OpenRun,
  unitsThatCount,
  type Worklist,
  type Worklists,
  worklistsOf,
} from "./worklists.ts";

export interface Labelled {
  run: Run;
  /** The settings, which name the deciding metric where the rows alone would not. */
  settings: Settings;
  /** Whether labelling is sequential: true for stored labels, but not for a column of them. */
  labelsInLooks?: boolean;
  notes?: string[];
}

export async function withStoredLabels(subject: OpenRun): Promise<Labelled> {
  const needsLabels = hasStoredLabels(subject.run.out) || await goesByPreference(subject);
  return needsLabels ? withLabels(subject, await worklistsOf(subject)) : subject;
}

/** Whether only a person's choice between the answers can decide. */
async function goesByPreference({ run, settings, experiment }: OpenRun): Promise<boolean> {
  if (settings.metric || !experiment) return settings.metric === PREFERENCE;
  if (experiment.scoring.metrics.some(({ name }) => name !== "faithfulness")) return false;
  // Only the apps' answers show whether they return a context.
  let hasContext = experiment.queries.some(({ context }) => context);
  if (!hasContext) await run.eachRow((row) => hasContext ||= Boolean(row.context));
  return experiment.scoring.metrics.length === 0 || !hasContext;
}

export function withLabels(subject: OpenRun, worklists: Worklists): Labelled {
  const { run, settings } = subject;
  const decides = ({ criterion }: Worklist): boolean => criterion.metric.name === worklists.decides;
  const isUnscored = ({ criterion }: Worklist): boolean => criterion.metric.method === "label";
  const lists = worklists.lists
    .filter((list) => hasLabels(list) || (decides(list) && isUnscored(list)));
  const notes = notesOnLabels(worklists);
  if (lists.length === 0) return { ...subject, notes };

  const unscored = lists.filter(isUnscored).map(({ criterion }) => criterion.metric);
  const scales = scaleColumns(unscored);
  const added = new Map<string, object>();
  for (const [row, columns] of lists.flatMap(labelColumns)) {
    added.set(rowKey(row), { ...added.get(rowKey(row)), ...columns });
  }
  const labelled = (row: Row): Row => ({ ...row, ...scales, ...added.get(rowKey(row)) });
  return {
    run: {
      ...run,
      eachRow: (visit) => run.eachRow((row) => visit(labelled(row))),
      queries: async (ids) =>
        (await run.queries(ids)).map(({ query, rows }) => ({ query, rows: rows.map(labelled) })),
    },
    settings: unscored.length > 0 ? { ...settings, metric: worklists.decides } : settings,
    labelsInLooks: lists.some((list) => decides(list) && hasLabels(list)),
    notes,
  };
}

function rowKey({ query_id, group, version, round, answer }: Row): string {
  return [query_id, group, version, round, answer].join("\0");
}

/** A label past a gap in the order cannot correct the judge, but can still hold a verdict back. */
function labelColumns(list: Worklist): [Row, object][] {
  const { criterion: { metric: { name } }, units, commonBaseline } = list;
  const gap = unitsThatCount(list);
  // Ties need no person. Those up to the last label belong to the sample, and later ones do not.
  const end = Math.max(
    gap,
    units.findLastIndex((unit) => unit.flat().some(({ label }) => label)) + 1,
  );
  return units.slice(0, end).flatMap((unit, at) =>
    unit.flat().filter((item) => !isOpen(item))
      .flatMap((item) => scoresOf(item, item.preset ?? item.label!))
      .map(([row, given]): [Row, object] => {
        const score = row.version === commonBaseline ? 0.5 : given;
        if (at >= gap) return [row, { [`${name}_waiting`]: score }];
        return [row, { [`${name}_label`]: score, [`${name}_skipped`]: score === null ? 1 : null }];
      })
  );
}

/** Explains why any stored labels do not count, so that none is ignored silently. */
export function notesOnLabels({ lists, decides, stored }: Worklists): string[] {
  if (stored > 0 && !lists.some(hasLabels)) {
    const cause = "the queries, the answers or the question asked have changed";
    return [`${counted(stored, "stored label")} cannot count: ${cause}.`];
  }
  const list = lists.find(({ criterion }) => criterion.metric.name === decides);
  const later = list ? itemsOf(list.units.slice(unitsThatCount(list))) : [];
  const waiting = later.filter(({ label }) => label).length;
  if (waiting === 0) return [];
  return [
    `${counted(waiting, "label")} will count once the answers before ` +
    `${waiting === 1 ? "it" : "them"} in the random order are labelled.`,
  ];
}
