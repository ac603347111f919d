/** A sitting at the page: what to show next, and when the labels have settled it. */
import { InputError, messageOf, RunError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import { paragraph } from "../../report/blocks.ts";
import { toHtml } from "../../report/html.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { FIRST_LOOK } from "../../stats/labels.ts";
import type { Verdict } from "../../stats/verdict.ts";
import type { Label, LabelStore } from "../../store/labels.ts";
import { type Analysis, decideRun } from "../analyze/analyze.ts";
import { analyzeScored, openScored, type Start } from "../stages.ts";
import { type Card, entryOf, type Item } from "./cards.ts";
import type { Criterion } from "./criterion.ts";
import { withLabels } from "./labelled_run.ts";
import { wordFor } from "./sheet.ts";
import {
  decidingList,
  isOpen,
  itemsOf,
  storeOf,
  unitsThatCount,
  type Worklist,
  worklistsOf,
} from "./worklists.ts";

/** The run, as it was at the last look. Its journal is held only during one. */
interface Standing {
  out: string;
  store: LabelStore;
  list: Worklist;
  /** The units that counted then, and those at which to look again. */
  units: number;
  nextLook: number;
  /** Only once it is settled, or nothing is left to label. */
  analysis: Analysis | null;
}

export class Sitting {
  #start: Start;
  #standing!: Standing;
  /** Why the last look failed, such as a run that is under way in the folder. */
  #problem?: string;
  #triedAt?: number;
  /** All that a page may be showing: a look may find other answers in the folder. */
  #offered = new Map<string, { criterion: Criterion; item: Item }>();

  private constructor(start: Start) {
    this.#start = start;
  }

  static async open(start: Start): Promise<Sitting> {
    const sitting = new Sitting(start);
    await sitting.look();
    return sitting;
  }

  get progress(): { out: string; labelled: number; total: number } {
    const { out, list, store } = this.#standing;
    return { out, labelled: unitsThatCount(list, store.read()), total: list.units.length };
  }

  get analysis(): Analysis | null {
    return this.#standing.analysis;
  }

  /** Reads the run afresh. Where the labels settle it, it writes the reports and gives the verdict. */
  async look(): Promise<Analysis | null> {
    using scored = await openScored(this.#start, "to label");
    const store = storeOf(scored);
    const labels = store.read();
    const worklists = await worklistsOf(scored, labels);
    const list = decidingList(worklists, scored.run);
    const units = unitsThatCount(list, labels);
    const labelled = withLabels(scored, worklists, labels);
    const { verdict } = await decideRun(labelled.run, labelled.settings, {
      ...scored.background,
      labelsInLooks: labelled.labelsInLooks,
    });
    const isOver = verdict.labels?.settled || units === list.units.length;
    const nextLook = Math.min(unitsAtNextLook(verdict, units), list.units.length);
    const analysis = isOver ? await analyzeScored(scored, this.#start.settings, labelled) : null;
    for (const item of itemsOf(list.units)) {
      this.#offered.set(item.key, { criterion: list.criterion, item });
    }
    this.#standing = { out: scored.run.out, store, list, units, nextLook, analysis };
    this.#problem = undefined;
    this.#triedAt = units;
    return analysis;
  }

  /** Stores a label, or with `null` takes one back. */
  give(key: string, label: Label | null): void {
    const { criterion, item } = this.#offered.get(key) ?? {};
    const score = label?.score ?? null;
    if (
      !criterion || !item || (score !== null && !criterion.choices.some((c) => c.score === score))
    ) {
      throw new InputError("That is no label of this run. Load the page again.");
    }
    this.#standing.store.add([entryOf(criterion, item, label)]);
  }

  /** All that the page gets. Until the end, nothing in it tells a version or a judge's score. */
  async view(): Promise<object> {
    await this.#lookIfDue();
    const { out, store, list, units, nextLook, analysis } = this.#standing;
    const { criterion } = list;
    const labels = store.read();
    const labelled = unitsThatCount(list, labels);
    const card = list.units[labelled]?.find(({ items }) => items.some((i) => isOpen(i, labels)));
    const blind = ({ fields, items }: Card): object => ({
      fields,
      items: items.filter(({ preset }) => !preset).map(({ key, sides }) => ({
        key,
        sides: sides.map(({ text, fields }) => ({ text, fields })),
        given: labels.has(key) ? wordFor(criterion, labels.get(key)!) : null,
      })),
    });
    const report = paragraph("The report: ", { code: shownPath(`${out}/report.html`) });
    return {
      ...{ asks: criterion.asks, choices: criterion.choices, problem: this.#problem },
      ...{ labelled, nextLook, total: list.units.length },
      unit: list.units.some((unit) => unit.length > 1) ? "groups of queries" : "queries",
      card: card && blind(card),
      verdict: analysis && { at: units, html: toHtml([...summaryBlocks(analysis), report]) },
    };
  }

  async #lookIfDue(): Promise<void> {
    const { labelled } = this.progress;
    const { units, nextLook } = this.#standing;
    const isDue = labelled >= nextLook || labelled < units;
    if (!isDue || (labelled === this.#triedAt && !this.#problem)) return;
    try {
      await this.look();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RunError)) throw error;
      this.#standing.analysis = null;
      this.#problem = `Your labels are kept, but no verdict can be given yet. ${messageOf(error)}`;
    }
  }
}

/** The statistics count only the units with labels, and in a split only those of one arm. */
function unitsAtNextLook({ labels, design, order }: Verdict, units: number): number {
  const wanted = labels ? (labels.nextLook ?? Infinity) - labels.queries : FIRST_LOOK;
  return units + Math.max(1, wanted) * (design === "split" ? order.length : 1);
}
