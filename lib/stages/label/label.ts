/** `label`: a person's labels, given on a local page or in a spreadsheet. */
import { extname } from "node:path";
import { InputError } from "../../errors.ts";
import { isFile, shownPath } from "../../experiment/folders.ts";
import { paragraph } from "../../report/blocks.ts";
import { toMimeBundle, withDisplay } from "../../report/notebook.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { addLabelLines, readLabelLines } from "../../store/labels.ts";
import { counted, formatCount } from "../../text/format.ts";
import type { Analysis } from "../analyze/analyze.ts";
import { openScored, type Start } from "../stages.ts";
import { notesOnLabels } from "./labelled_run.ts";
import { servePage } from "./server.ts";
import { exportSheet, importSheet } from "./sheet.ts";
import { Session } from "./session.ts";
import { ownLabelsFile, ownLines, storedLines } from "./stored.ts";
import { decidingList, itemsOf, type Worklists, worklistsOf } from "./worklists.ts";

/** What `label` gives. Disposing of it closes the page. */
export interface Labelling extends AsyncDisposable {
  out: string;
  /** The page's address; `null` with `export` or `import`. */
  url: string | null;
  /** The queries (or groups) whose labels count so far, and those that can be labelled. */
  readonly labelled: number;
  readonly total: number;
  /** Resolves when the page is closed, to the analysis if the labels have settled the verdict. */
  finished: Promise<Analysis | null>;
  /** Closes the page, and gives `finished`. */
  close(): Promise<Analysis | null>;
}

export async function labelStage(start: Start): Promise<Labelling> {
  const { export: exported, import: imported } = start.settings;
  if (exported && imported) throw new InputError("Choose one of --export and --import.");
  const done = exported
    ? await toSheet(exported, start)
    : imported && await fromFile(imported, start);
  const session = await Session.open(start);
  const page = done ? null : servePage(session);
  const analysis = imported ? session.analysis : null;
  const finished = page?.closed.then(() => session.finish()) ?? Promise.resolve(analysis);
  // A caller who never awaits the verdict must not get an unhandled rejection from it.
  const over = finished.then(() => {}, () => {});
  const blocks = [done ? paragraph(done) : paragraph("Label the answers at ", { code: page!.url })];
  const labelling = withDisplay(
    {
      out: session.progress.out,
      url: page?.url ?? null,
      get labelled() {
        return session.progress.labelled;
      },
      get total() {
        return session.progress.total;
      },
      finished,
      close: () => (page?.close(), finished),
      [Symbol.asyncDispose]: () => (page?.close(), over),
    },
    () => blocks,
    () => [...blocks, ...analysis ? summaryBlocks(analysis) : []],
  );
  if (!page) return labelling;
  // Blocks hold no links, and a notebook should show one.
  const html = `<p><a href="${page.url}" target="_blank">Label the answers</a> at ${page.url}</p>`;
  const value = () => ({ ...toMimeBundle(blocks), "text/html": html });
  return Object.defineProperty(labelling, Symbol.for("Jupyter.display"), { value });
}

/** Writes the sheet, and says what to do with it. */
async function toSheet(path: string, start: Start): Promise<string> {
  if (await isFile(path)) {
    const remedy = "Import it and remove it, or name another file.";
    throw new InputError(`${shownPath(path)} exists, and may hold labels. ${remedy}`);
  }
  using scored = await openScored(start, "to label");
  const rows = await exportSheet(path, decidingList(await worklistsOf(scored), scored.run));
  return `Wrote ${counted(rows, "row")} to ${shownPath(path)}. Fill in the column "label" from ` +
    "the top, leaving no gap, and give the file to --import. You need not reach the end.";
}

/** Imports labels from a sheet, a `labels.jsonl` or a `labels.sqlite`, and says how many. */
async function fromFile(path: string, start: Start): Promise<string> {
  if (!await isFile(path)) {
    throw new InputError(`${shownPath(path)}: no such file. Check the path.`);
  }
  using scored = await openScored(start, "to label");
  const { out } = scored.run;
  const before = await worklistsOf(scored);
  let unmatched = 0;
  const extension = extname(path).toLowerCase();
  if (extension === ".jsonl") {
    const had = new Set((await ownLines(out)).map(({ id }) => id));
    const theirs = await readLabelLines([shownPath(path)]);
    addLabelLines(ownLabelsFile(out), theirs.filter(({ id }) => !had.has(id)));
  } else if (extension !== ".sqlite") {
    const sheet = await importSheet(path, before, await storedLines(out));
    addLabelLines(ownLabelsFile(out), sheet.labels);
    unmatched = sheet.unmatched;
  }
  const after = await worklistsOf(scored, extension === ".sqlite" ? path : undefined);
  return [
    changesSentence(before, after),
    unmatched > 0 && `Left out ${formatCount(unmatched)}, whose answers this run no longer has.`,
    ...notesOnLabels(after),
  ].filter(Boolean).join(" ");
}

function changesSentence(before: Worklists, after: Worklists): string {
  const [earlier, later] = [before, after].map(({ lists }) =>
    new Map(lists.flatMap(({ units }) => itemsOf(units)).map(({ key, label }) => [key, label]))
  );
  const differing = [...later].filter(([key, label]) => label?.id !== earlier.get(key)?.id);
  const changed = differing.filter(([key]) => earlier.get(key)).length;
  return `Stored ${counted(differing.length - changed, "new label")} of this run's answers` +
    (changed > 0 ? `, and changed ${formatCount(changed)}.` : ".");
}
