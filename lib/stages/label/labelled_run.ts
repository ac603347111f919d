/** A run whose rows carry the stored labels that count. */
import type { Settings } from "../../experiment/settings.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Row } from "../../records.ts";
import type { Run } from "../../store/run.ts";
import { counted } from "../../text/format.ts";
import { decidingName } from "../prep/prep.ts";
import { scoresOf } from "./cards.ts";
import { PREFERENCE } from "./criterion.ts";
import {
  hasLabels,
  itemsOf,
  type LabelsByKey,
  storeOf,
  type Subject,
  unitsThatCount,
  type Worklist,
  type Worklists,
  worklistsOf,
} from "./worklists.ts";

export interface Labelled {
  run: Run;
  /** They name the deciding metric where the rows alone would not. */
  settings: Settings;
  /** Labels from the store come in order, until they settle it. A column of them does not. */
  labelsInLooks?: boolean;
  notes?: string[];
}

export async function withStoredLabels(subject: Subject): Promise<Labelled> {
  const labels = storeOf(subject).read();
  const { settings, experiment } = subject;
  const metric = experiment ? decidingName(experiment) : settings.metric;
  if (labels.size === 0 && metric !== PREFERENCE) return subject;
  return withLabels(subject, await worklistsOf(subject, labels), labels);
}

export function withLabels(subject: Subject, worklists: Worklists, labels: LabelsByKey): Labelled {
  const { run, settings } = subject;
  const decides = ({ criterion }: Worklist): boolean => criterion.metric.name === worklists.decides;
  const isUnscored = ({ criterion }: Worklist): boolean => criterion.metric.method === "label";
  const lists = worklists.lists
    .filter((list) => hasLabels(list, labels) || (decides(list) && isUnscored(list)));
  if (lists.length === 0) return subject;

  const unscored = lists.filter(isUnscored).map(({ criterion }) => criterion.metric);
  const scales = scaleColumns(unscored);
  const added = new Map<string, Map<Row["answer"], object>>();
  for (const list of lists) {
    for (const [row, columns] of labelColumns(list, labels)) {
      const ofRow = added.getOrInsertComputed(rowName(row), () => new Map());
      ofRow.set(row.answer, { ...ofRow.get(row.answer), ...columns });
    }
  }
  const labelled = (row: Row): Row => (
    { ...row, ...scales, ...added.get(rowName(row))?.get(row.answer) }
  );
  return {
    run: {
      ...run,
      eachRow: (visit) => run.eachRow((row) => visit(labelled(row))),
      queries: async (ids) =>
        (await run.queries(ids)).map(({ query, rows }) => ({ query, rows: rows.map(labelled) })),
    },
    settings: unscored.length > 0 ? { ...settings, metric: worklists.decides } : settings,
    labelsInLooks: lists.some((list) => decides(list) && hasLabels(list, labels)),
    notes: lists.filter(decides).flatMap((list) => waitingNote(list, labels) ?? []),
  };
}

function rowName({ query_id, group, version, round }: Row): string {
  return [query_id, group, version, round].join("\0");
}

function labelColumns(list: Worklist, labels: LabelsByKey): [Row, object][] {
  const { criterion: { metric: { name } }, units, yardstick } = list;
  return itemsOf(units.slice(0, unitsThatCount(list, labels))).flatMap((item) =>
    scoresOf(item, item.preset ?? labels.get(item.key)!).map(([row, given]): [Row, object] => {
      const score = row.version === yardstick ? 0.5 : given;
      return [row, { [`${name}_label`]: score, [`${name}_skipped`]: score === null ? 1 : null }];
    })
  );
}

export function waitingNote(list: Worklist, labels: LabelsByKey): string | undefined {
  const later = itemsOf(list.units.slice(unitsThatCount(list, labels)));
  const waiting = later.filter(({ key }) => labels.has(key)).length;
  if (waiting === 0) return undefined;
  return `${counted(waiting, "label")} will count once the answers before ` +
    `${waiting === 1 ? "it" : "them"} in the random order are labelled.`;
}
