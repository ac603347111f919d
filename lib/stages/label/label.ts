/** `label`: a person's labels, given on a local page or in a spreadsheet. */
import { extname } from "node:path";
import { InputError } from "../../errors.ts";
import { isFile, shownPath } from "../../experiment/folders.ts";
import { type Block, paragraph } from "../../report/blocks.ts";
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
import { ownFile, ownLines, storedLines } from "./stored.ts";
import { decidingList, itemsOf, unitsThatCount, type Worklists, worklistsOf } from "./worklists.ts";

/** What `label` gives. Disposing of it closes the page. */
export interface Labelling extends AsyncDisposable {
  out: string;
  /** The page's address; `null` with `export` or `import`. */
  url: string | null;
  /** The queries (or groups) whose labels count so far, and those that can be labelled. */
  readonly labelled: number;
  readonly total: number;
  /** Resolves when the page is closed: to the analysis, if the labels have settled it. */
  finished: Promise<Analysis | null>;
  /** Closes the page, and gives `finished`. */
  close(): Promise<Analysis | null>;
}

export async function labelStage(start: Start): Promise<Labelling> {
  const { export: exported, import: imported } = start.settings;
  if (exported && imported) throw new InputError("Choose one of --export and --import.");
  if (exported) return await toSheet(exported, start);
  return imported ? await fromFile(imported, start) : await onPage(start);
}

async function onPage(start: Start): Promise<Labelling> {
  const session = await Session.open(start);
  const { url, closed, close } = servePage(session);
  const finished = closed.then(() => session.finish());
  // Whoever does not wait for the verdict has no use for its failure.
  const over = finished.then(() => {}, () => {});
  const labelling = {
    out: session.progress.out,
    url,
    get labelled() {
      return session.progress.labelled;
    },
    get total() {
      return session.progress.total;
    },
    finished,
    close: () => (close(), finished),
    [Symbol.asyncDispose]: () => (close(), over),
  };
  const blocks = [paragraph("Label the answers at ", { code: url })];
  const html = `<p><a href="${url}" target="_blank">Label the answers</a> at ${url}</p>`;
  return Object.defineProperty(
    withDisplay(labelling, () => blocks),
    Symbol.for("Jupyter.display"),
    {
      value: () => ({ ...toMimeBundle(blocks), "text/html": html }),
    },
  );
}

async function toSheet(path: string, start: Start): Promise<Labelling> {
  if (await isFile(path)) {
    const remedy = "Import it and remove it, or name another file.";
    throw new InputError(`${shownPath(path)} exists, and may hold labels. ${remedy}`);
  }
  using scored = await openScored(start, "to label");
  const list = decidingList(await worklistsOf(scored), scored.run);
  const rows = await exportSheet(path, list);
  const progress = { labelled: unitsThatCount(list), total: list.units.length };
  return ended({ out: scored.run.out, ...progress }, null, [paragraph(
    `Wrote ${counted(rows, "row")} to ${shownPath(path)}. Fill in the column "label" from the ` +
      "top, leaving no gap, and give the file to --import. You need not reach the end.",
  )]);
}

/** Takes the labels of a sheet, or of another's `labels.jsonl` or `labels.sqlite`. */
async function fromFile(path: string, start: Start): Promise<Labelling> {
  if (!await isFile(path)) {
    throw new InputError(`${shownPath(path)}: no such file. Check the path.`);
  }
  using scored = await openScored(start, "to label");
  const { out } = scored.run;
  const before = await worklistsOf(scored);
  let unmatched = 0;
  const extension = extname(path).toLowerCase();
  if (extension === ".sqlite") {
    await worklistsOf(scored, path);
  } else if (extension === ".jsonl") {
    const had = new Set((await ownLines(out)).map(({ id }) => id));
    const theirs = await readLabelLines([shownPath(path)]);
    addLabelLines(ownFile(out), theirs.filter(({ id }) => !had.has(id)));
  } else {
    const sheet = await importSheet(path, before, await storedLines(out));
    addLabelLines(ownFile(out), sheet.labels);
    unmatched = sheet.unmatched;
  }

  const after = await worklistsOf(scored);
  const session = await Session.open(start);
  const told = [
    changesSentence(before, after),
    unmatched > 0 && `Left out ${formatCount(unmatched)}, whose answers this run no longer has.`,
    ...notesOnLabels(after),
  ];
  return ended(session.progress, session.analysis, [paragraph(told.filter(Boolean).join(" "))]);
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

function ended(
  progress: Pick<Labelling, "out" | "labelled" | "total">,
  analysis: Analysis | null,
  blocks: Block[],
): Labelling {
  const finished = Promise.resolve(analysis);
  const labelling = { ...progress, url: null, finished, close: () => finished };
  return withDisplay(
    { ...labelling, async [Symbol.asyncDispose]() {} },
    () => blocks,
    () => [...blocks, ...analysis ? summaryBlocks(analysis) : []],
  );
}
