/** The blind sample as a spreadsheet, and the labels that come back in it. */
import { extname } from "node:path";
import { InputError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import type { Label, LabelEntry } from "../../store/labels.ts";
import { isBlank, quote, textOf } from "../../tables/cells.ts";
import { nameKey, resolveColumns, vocabularyOf } from "../../tables/columns.ts";
import { csvLines, restoreText } from "../../tables/csv.ts";
import { LIMITS } from "../../tables/limits.ts";
import { NumberError, NumberReader } from "../../tables/numbers.ts";
import { readTable } from "../../tables/read.ts";
import { writeAtomically } from "../../tables/write.ts";
import { plainText, truncate } from "../../text/format.ts";
import { entryOf } from "./cards.ts";
import type { Criterion } from "./criterion.ts";
import { itemsOf, type LabelsByKey, type Worklist } from "./worklists.ts";

const SKIP = "skip";
/** Excel's limit. */
const MOST_CELL_CHARS = 32_767;
const MOST_ROWS = 1_000_000;
/** A spreadsheet would take a hash such as 12e3 for a number. */
const KEY_PREFIX = "k";
/** The sheet's own columns, with their widths in characters. */
const WIDTHS = { order: 7, answer: 60, A: 60, B: 60, asked: 30, label: 10, note: 30, key: 10 };
const VOCABULARY = vocabularyOf({ key: [], label: [], note: [["notes"]] });

/** Writes a row for each label that is wanted, in the page's order, and says how many. */
export async function exportSheet(
  path: string,
  list: Worklist,
  labels: LabelsByKey,
): Promise<number> {
  const { criterion, units } = list;
  const { asks, choices, weighs } = criterion;
  const asked = `${asks} (${[...choices.map(({ text }) => text), SKIP].join(" / ")})`;
  const answers = weighs === "pair" ? ["A", "B"] : ["answer"];
  const own = new Set([...Object.keys(WIDTHS), "notes"].map(nameKey));
  const columns = new Set<string>();
  const rows = new Map<string, Record<string, string | number | undefined>>();
  for (const { fields, items } of units.flat()) {
    for (const { key, sides, preset } of items) {
      if (preset || rows.has(key)) continue;
      const given = [...fields, ...sides[0].fields]
        .map(([name, text]) => [own.has(nameKey(name)) ? `query's ${name}` : name, text]);
      for (const [name] of given) columns.add(name);
      const texts = [...given, ...sides.map(({ text }, at) => [answers[at], text])]
        .map(([name, text]) => [name, truncate(plainText(text), MOST_CELL_CHARS)]);
      const label = labels.get(key);
      rows.set(key, {
        ...Object.fromEntries(texts),
        ...{ order: rows.size + 1, asked, key: KEY_PREFIX + key, note: label?.note },
        label: label && wordFor(criterion, label),
      });
    }
  }
  const header = ["order", ...columns, ...answers, "asked", "label", "note", "key"];
  await writeAtomically(path, await sheetOf(path, header, [...rows.values()]));
  return rows.size;
}

export function wordFor({ choices }: Criterion, { score }: Label): string {
  return score === null
    ? SKIP
    : choices.find((choice) => choice.score === score)?.text ?? `${score}`;
}

async function sheetOf(
  path: string,
  header: string[],
  rows: Record<string, string | number | undefined>[],
): Promise<Uint8Array | string[]> {
  const extension = extname(path).toLowerCase();
  // Excel reads a CSV file as UTF-8 only after a byte-order mark.
  if (extension === ".csv") return ["\uFEFF", ...csvLines(header, rows)];
  if (extension !== ".xlsx") {
    throw new InputError(`--export ${shownPath(path)}: name an .xlsx or a .csv file.`);
  }
  const { default: writeWorkbook } = await import("npm:write-excel-file@4.1.1/universal");
  const style = { wrap: true, alignVertical: "top" } as const;
  const blob = await writeWorkbook([
    header.map((value) => ({ value, fontWeight: "bold" as const })),
    ...rows.map((row) => header.map((name) => ({ value: row[name], ...style }))),
  ], {
    sheet: "labels",
    stickyRowsCount: 1,
    columns: header.map((name) => ({ width: WIDTHS[name as keyof typeof WIDTHS] ?? 50 })),
  }).toBlob();
  return await blob.bytes();
}

export interface SheetLabels {
  /** Those that are new, or differ from the stored ones. */
  entries: LabelEntry[];
  /** Filled rows whose answer the run no longer has. */
  strangers: number;
  /** The list that the sheet was made from. */
  list?: Worklist;
}

/** Rows are known by their key, so the sheet may be sorted, filtered or filled in part. */
export async function importSheet(
  path: string,
  lists: Worklist[],
  labels: LabelsByKey,
): Promise<SheetLabels> {
  const wanted = new Map(
    lists.flatMap((list) => itemsOf(list.units).map((item) => [item.key, { list, item }] as const)),
  );
  const read: SheetLabels = { entries: [], strangers: 0 };
  const seen = new Map<string, Label>();
  for await (const { where, key, cell, note } of filledRows(shownPath(path))) {
    const { list, item } = wanted.get(key) ?? {};
    if (!list || !item) {
      read.strangers++;
      continue;
    }
    read.list = list;
    const score = scoreIn(cell, list.criterion, where);
    if (score === undefined) continue;
    const [earlier, stored] = [seen.get(key), labels.get(key)];
    if (earlier && earlier.score !== score) {
      throw new InputError(`${where()}: an earlier row gives the same answer another label.`);
    }
    seen.set(key, { score });
    if (earlier || (stored?.score === score && (!note || note === stored.note))) continue;
    read.entries.push(entryOf(list.criterion, item, { score, note: note || stored?.note }));
  }
  if (read.list || read.strangers === 0) return read;
  throw new InputError(
    `${shownPath(path)}: none of its labels is of an answer in this run. Give --import the ` +
      "settings or the --out that --export had.",
  );
}

async function* filledRows(
  file: string,
): AsyncGenerator<{ where(): string; key: string; cell: unknown; note: string }> {
  const limits = { maxBytes: LIMITS.streamBytes, maxRows: MOST_ROWS };
  for await (const batch of readTable(file, { vocabulary: VOCABULARY, ...limits })) {
    const positions = resolveColumns(batch.header, VOCABULARY, ["key", "label"], file);
    const missing = ["key", "label"].find((name) => !positions.has(name));
    if (missing) {
      throw new InputError(`${file} has no column "${missing}", as a sheet from --export has.`);
    }
    for (const [index, row] of batch.rows.entries()) {
      const [key, cell, note] = ["key", "label", "note"].map((name) => row[positions.get(name)!])
        .map((cell) => batch.delimited ? restoreText(textOf(cell)) : cell);
      if (isBlank(cell)) continue;
      const where = (): string => `${file}, ${batch.place(index)}`;
      const [, hash] = /^k([\da-f]{32})$/.exec(textOf(key).trim().toLowerCase()) ?? [];
      if (!hash) throw new InputError(`${where()}: the key ${quote(key)} is none that we wrote.`);
      yield { where, key: hash, cell, note: textOf(note).trim() };
    }
  }
}

/** `undefined` for what stands for a blank, such as a dash. */
function scoreIn(
  cell: unknown,
  { choices, weighs, metric: { range: [low, high] } }: Criterion,
  where: () => string,
): number | null | undefined {
  const word = textOf(cell).normalize("NFKC").trim().toLowerCase();
  if (word === SKIP || word === "s") return null;
  const chosen = choices.find(({ key, text }) =>
    word === text.toLowerCase() || (word === key && /\D/.test(key))
  );
  if (chosen) return chosen.score;
  try {
    const score = new NumberReader("any", [], []).read(cell);
    if (score === null) return undefined;
    // 1 could mean either of two answers, and "yes" is no 1 out of 5.
    const fits = weighs !== "pair" && (/\d/.test(word) || (low === 0 && high === 1));
    if (fits && score >= low && score <= high) return score;
  } catch (error) {
    if (!(error instanceof NumberError)) throw error;
  }
  throw new InputError(
    `${where()}: the label ${quote(cell)} is not ${choices.map(({ text }) => text).join(", ")} ` +
      `or ${SKIP}. Nothing was imported.`,
  );
}
