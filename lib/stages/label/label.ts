/** `label`: a person's labels, given on a local page or in a spreadsheet. */
import { InputError } from "../../errors.ts";
import { isFile, shownPath } from "../../experiment/folders.ts";
import { type Block, paragraph } from "../../report/blocks.ts";
import { toMimeBundle, withDisplay } from "../../report/notebook.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { counted, formatCount } from "../../text/format.ts";
import type { Analysis } from "../analyze/analyze.ts";
import { openScored, type Start } from "../stages.ts";
import { waitingNote } from "./labelled_run.ts";
import { servePage } from "./server.ts";
import { exportSheet, importSheet } from "./sheet.ts";
import { Sitting } from "./sitting.ts";
import { decidingList, storeOf, unitsThatCount, worklistsOf } from "./worklists.ts";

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
  return imported ? await fromSheet(imported, start) : await onPage(start);
}

async function onPage(start: Start): Promise<Labelling> {
  const sitting = await Sitting.open(start);
  const { url, closed, close } = servePage(sitting);
  const finished = closed.then(() => sitting.look());
  // Whoever does not wait for the verdict has no use for its failure.
  const over = finished.then(() => {}, () => {});
  const labelling = {
    out: sitting.progress.out,
    url,
    get labelled() {
      return sitting.progress.labelled;
    },
    get total() {
      return sitting.progress.total;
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
    throw new InputError(
      `${
        shownPath(path)
      } exists, and may hold labels. Import it and remove it, or name another file.`,
    );
  }
  using scored = await openScored(start, "to label");
  const labels = storeOf(scored).read();
  const list = decidingList(await worklistsOf(scored, labels), scored.run);
  const rows = await exportSheet(path, list, labels);
  const progress = { labelled: unitsThatCount(list, labels), total: list.units.length };
  return ended({ out: scored.run.out, ...progress }, null, [paragraph(
    `Wrote ${counted(rows, "row")} to ${shownPath(path)}. Fill in the column "label" from the ` +
      "top, leaving no gap, and give the file to --import. You need not reach the end.",
  )]);
}

async function fromSheet(path: string, start: Start): Promise<Labelling> {
  using scored = await openScored(start, "to label");
  const store = storeOf(scored);
  const worklists = await worklistsOf(scored, store.read());
  const { entries, strangers, list = decidingList(worklists, scored.run) } = await importSheet(
    path,
    worklists.lists,
    store.read(),
  );
  const before = store.read();
  const changed = entries.filter(({ key }) => before.has(key)).length;
  if (entries.length > 0) store.add(entries);

  const sitting = await Sitting.open(start);
  const { name } = list.criterion.metric;
  const told = paragraph(
    [
      `Stored ${counted(entries.length - changed, "new label")} of ${name}` +
      (changed > 0 ? `, and changed ${formatCount(changed)}.` : "."),
      strangers > 0 && `Left out ${formatCount(strangers)}, whose answers this run no longer has.`,
      waitingNote(list, store.read()),
    ].filter(Boolean).join(" "),
  );
  return ended(sitting.progress, sitting.analysis, [told]);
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
