/** A labelling session: what to show next, and when the labels have settled the verdict. */
import { InputError, messageOf, RunError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import { paragraph } from "../../report/blocks.ts";
import { sectionHtml } from "../../report/page/scorecard.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { FIRST_LOOK } from "../../stats/labels.ts";
import type { Verdict } from "../../stats/verdict.ts";
import { addLabelLines, type Label, type LabelLine, stampAfter } from "../../store/labels.ts";
import { type Analysis, decideRun } from "../analyze/analyze.ts";
import { analyzeScored, openScored, type Start } from "../stages.ts";
import { withLabels } from "./labelled_run.ts";
import { attachLabels, ownLabelsFile, storedLines } from "./stored.ts";
import { cardView, lastLabelView } from "./view.ts";
import {
  decidingList,
  hasLabels,
  isOpen,
  itemsOf,
  unitsThatCount,
  type Worklist,
  worklistsOf,
} from "./worklists.ts";

/** An interim analysis: the run and its verdict. The journal is open only while it is worked out. */
interface Look {
  out: string;
  list: Worklist;
  order: string[];
  /** How many units counted at this analysis, and how many must count before the next. */
  units: number;
  nextLook: number;
  /** How many label lines there were. If there are more now, this analysis is out of date. */
  lines: number;
  /** `null` until the labels settle the verdict, or nothing is left to label. */
  analysis: Analysis | null;
}

export class Session {
  #look!: Look;
  #lines: LabelLine[] = [];
  /** Why the last interim analysis failed, such as a run that is under way in the folder. */
  #problem?: string;
  /** The item whose label was taken back, which comes before all others. */
  #reopened?: { key: string; note?: string };
  #finished?: Promise<Analysis | null>;

  private constructor(private readonly start: Start) {}

  static async open(start: Start): Promise<Session> {
    const session = new Session(start);
    await session.#lookAgain();
    return session;
  }

  get progress(): { out: string; labelled: number; total: number } {
    const { out, list } = this.#look;
    return { out, labelled: unitsThatCount(list), total: list.units.length };
  }

  get analysis(): Analysis | null {
    return this.#look.analysis;
  }

  /** Reads the run afresh, and brings its reports up to date with the labels. */
  async #lookAgain(): Promise<void> {
    using scored = await openScored(this.start, "to label");
    const { out } = scored.run;
    const worklists = await worklistsOf(scored);
    const list = decidingList(worklists, scored.run);
    const lines = await storedLines(out);
    const units = unitsThatCount(list);
    const labelled = withLabels(scored, worklists);
    // Opening the page must not replace the reports by those of a question that has no label.
    const hasChanged = this.#look && this.#look.lines !== lines.length;
    const analysis = hasLabels(list) || hasChanged || units === list.units.length
      ? await analyzeScored(scored, this.start.settings, labelled)
      : null;
    const { verdict } = analysis ??
      await decideRun(labelled.run, labelled.settings, scored.background);
    this.#look = {
      out,
      list,
      order: worklists.order,
      units,
      nextLook: Math.min(unitsAtNextLook(verdict, units), list.units.length),
      lines: lines.length,
      analysis: verdict.labels?.settled || units === list.units.length ? analysis : null,
    };
    this.#lines = lines;
    this.#problem = undefined;
  }

  finish(): Promise<Analysis | null> {
    return this.#finished ??= this.#lookAgain().then(() => this.analysis);
  }

  async give(key: string, label: Label): Promise<void> {
    const { out, order, list: { units, criterion: { choices } } } = this.#look;
    const item = itemsOf(units).find((each) => each.key === key);
    if (!item || (label.score !== null && !choices.some(({ score }) => score === label.score))) {
      throw new InputError("That is no label of this run. Load the page again.");
    }
    const stamp = stampAfter(await storedLines(out));
    addLabelLines(ownLabelsFile(out), [{ ...stamp, ...label, ...item.target, order }]);
    this.#reopened = undefined;
  }

  /** Takes the label with this id back, and shows its answer again. */
  async undo(id: string): Promise<void> {
    const { out, list } = this.#look;
    const item = itemsOf(list.units).find(({ label }) => label?.id === id);
    if (!item) throw new InputError("That label has changed since. Load the page again.");
    addLabelLines(ownLabelsFile(out), [{ ...stampAfter(await storedLines(out)), undoes: id }]);
    this.#reopened = { key: item.key, note: item.label!.note };
  }

  /** All that the page gets. Until the end, nothing in it tells a version or a judge's score. */
  async view(): Promise<object> {
    await this.#catchUp();
    const { out, list, nextLook, lines } = this.#look;
    const { labelled, total } = this.progress;
    const isFinished = Boolean(this.#finished);
    const cards = list.units.flat();
    const items = cards.flat();
    const next = items.find(({ key }) => key === this.#reopened?.key) ?? items.find(isOpen);
    const isCurrent = lines === this.#lines.length && (isFinished || !this.#reopened);
    const report = paragraph("The report: ", { code: shownPath(`${out}/report.html`) });
    return {
      labelled,
      nextLook,
      total,
      unit: list.units.some((unit) => unit.length > 1) ? "groups of queries" : "queries",
      choices: list.criterion.choices,
      card: next && !isFinished &&
        cardView(cards.find((card) => card.includes(next))!, next, list.criterion),
      note: this.#reopened?.note,
      last: lastLabelView(list, this.#lines),
      verdict: isCurrent && this.analysis &&
        sectionHtml(
          "verdict",
          [...summaryBlocks(this.analysis), report],
          this.analysis.verdict,
          false,
        ),
      isFinished,
      problem: this.#problem,
    };
  }

  /** Reads new labels, from any tab, and runs an interim analysis if one is due. */
  async #catchUp(): Promise<void> {
    const { out, list, units, nextLook, lines } = this.#look;
    this.#lines = await storedLines(out);
    attachLabels(itemsOf(list.units), this.#lines);
    const labelled = unitsThatCount(list);
    const isDue = labelled >= nextLook || labelled < units;
    if (!isDue || lines === this.#lines.length) return;
    try {
      await this.#lookAgain();
    } catch (error) {
      if (!(error instanceof InputError || error instanceof RunError)) throw error;
      this.#problem = `Your labels are kept, but no verdict can be given yet. ${messageOf(error)}`;
    }
  }
}

/** The statistics count only the units with labels, and in a split only those of one arm. */
function unitsAtNextLook({ labels, design, order }: Verdict, units: number): number {
  const wanted = labels ? (labels.nextLook ?? Infinity) - labels.queries : FIRST_LOOK;
  return units + Math.max(1, wanted) * (design === "split" ? order.length : 1);
}
