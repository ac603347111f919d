/** The blind sample as a spreadsheet, and the labels that come back in it. */
import { extname } from "node:path";
import { InputError } from "../../errors.ts";
import { shownPath } from "../../experiment/folders.ts";
import { inputParts } from "../../experiment/input.ts";
import { hashOf } from "../../hash.ts";
import type { Input } from "../../records.ts";
import { type Label, type LabelLine, stampAfter, type StoredLabel } from "../../store/labels.ts";
import { isBlank, quote, textOf } from "../../tables/cells.ts";
import { nameKey, resolveColumns, vocabularyOf } from "../../tables/columns.ts";
import { csvLines, restoreText } from "../../tables/csv.ts";
import { LIMITS } from "../../tables/limits.ts";
import { NumberError, NumberReader } from "../../tables/numbers.ts";
import { readTable } from "../../tables/read.ts";
import { writeAtomically } from "../../tables/write.ts";
import { plainText, truncate } from "../../text/format.ts";
import { type Item, shownWith } from "./cards.ts";
import { type Criterion, SKIP, wordFor } from "./criterion.ts";
import { formerKeys } from "./former_keys.ts";
import { labelFinder } from "./stored.ts";
import { itemsOf, type Worklist, type Worklists } from "./worklists.ts";

/** Excel's limit. */
const MOST_CELL_CHARS = 32_767;
const MOST_ROWS = 1_000_000;
/** An item's key and the row's stamp. With no "k", a spreadsheet would take 12e3 for a number. */
const KEY = /^k([\da-f]{32})(?:-(\w+-\w+-\w+))?$/;
/** The sheet's own columns, with their widths in characters. */
const WIDTHS = { order: 7, answer: 60, A: 60, B: 60, asked: 30, label: 10, note: 30, key: 10 };
const VOCABULARY = vocabularyOf({ key: [], label: [], note: [["notes"]] });

/** Records what an exported row held, to detect edits: the sheet's id, the label and the note. */
function stampOf(sheet: string, { score, note }: Partial<Label> = {}): string {
  return [sheet, hashOf({ score }).slice(0, 6), hashOf({ note }).slice(0, 6)].join("-");
}

/** Writes a row for each label that is wanted, in the page's order, and says how many. */
export async function exportSheet(path: string, { criterion, units }: Worklist): Promise<number> {
  const options = [...criterion.choices.map(({ text }) => text), SKIP].join(" / ");
  const answers = criterion.about === "pair" ? ["A", "B"] : ["answer"];
  const own = new Set([...Object.keys(WIDTHS), "notes"].map(nameKey));
  const sheet = crypto.randomUUID().slice(0, 8);
  const columns = new Set<string>();
  const rows = new Map<string, Record<string, string | number | undefined>>();
  for (const item of itemsOf(units)) {
    const { key, target, asks, preset, label } = item;
    if (preset || rows.has(key)) continue;
    const input = inputCells(shownWith(item, criterion))
      .map(([name, text]) => [own.has(nameKey(name)) ? `query's ${name}` : name, text]);
    for (const [name] of input) columns.add(name);
    const texts = [...input, ...target.answers.map((text, at) => [answers[at], text])]
      .map(([name, text]) => [name, truncate(plainText(text), MOST_CELL_CHARS)]);
    rows.set(key, {
      ...Object.fromEntries(texts),
      order: rows.size + 1,
      asked: `${asks} (${options})`,
      label: label && wordFor(criterion, label.score),
      note: label?.note,
      key: `k${key}-${stampOf(sheet, label)}`,
    });
  }
  const header = ["order", ...columns, ...answers, "asked", "label", "note", "key"];
  await writeAtomically(path, await sheetOf(path, header, [...rows.values()]));
  return rows.size;
}

/** The chat takes one cell, and an attached file is given by its path. */
function inputCells(input: Input): string[][] {
  const chat = inputParts({ ...input, columns: {} }).map(({ name, text }) => `${name}: ${text}`);
  return [
    ...[...Map.groupBy(input.attachments, ({ column }) => column)]
      .map(([column, files]) => [column, files.map(({ name }) => name).join("\n")]),
    ...chat.length > 0 ? [["chat", chat.join("\n\n")]] : [],
    ...inputParts({ ...input, chat: [] }).map(({ name, text }) => [name, text]),
  ];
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
  /** The labels from the cells that were changed. */
  labels: StoredLabel[];
  /** The number of filled rows whose answer the run no longer has. */
  unmatched: number;
}

/** Rows are known by their key, so the sheet may be sorted, filtered or filled in part. */
export async function importSheet(
  path: string,
  worklists: Worklists,
  lines: LabelLine[],
): Promise<SheetLabels> {
  const byKey = new Map<string, { criterion: Criterion; item: Item }>();
  for (const { criterion, units } of worklists.lists) {
    for (const item of itemsOf(units)) {
      for (const { key, target } of formerKeys(item, criterion, worklists.formerColumns)) {
        byKey.getOrInsert(key, { criterion, item: { ...item, target } });
      }
      byKey.set(item.key, { criterion, item });
    }
  }
  const labelsOf = labelFinder(lines);
  const read: SheetLabels = { labels: [], unmatched: 0 };
  const seen = new Map<string, number | null | undefined>();
  for await (const row of filledRows(shownPath(path))) {
    const found = byKey.get(row.key);
    if (!found) {
      read.unmatched++;
      continue;
    }
    const { criterion, item } = found;
    const score = scoreIn(row.cell, criterion, row.where);
    if (score === undefined) continue;
    const isRepeat = seen.has(row.key);
    if (seen.getOrInsert(row.key, score) !== score) {
      throw new InputError(`${row.where()}: an earlier row gives the same answer another label.`);
    }
    const label = !isRepeat && changedLabel(score, row, labelsOf(item));
    if (label) {
      read.labels.push({ ...stampAfter(lines), ...label, ...item.target, order: worklists.order });
    }
  }
  if (seen.size > 0 || read.unmatched === 0) return read;
  throw new InputError(
    `${shownPath(path)}: none of its labels is of an answer in this run. Give --import the ` +
      "settings or the --out that --export had.",
  );
}

interface FilledRow {
  where(): string;
  key: string;
  /** The row's stamp when it was exported. A sheet of an earlier release has none. */
  exported?: string;
  cell: unknown;
  note?: string;
}

/**
 * The label to store, if a cell differs from what it held when this sheet was exported or last
 * imported. A cell that nobody touched must not undo a correction that was made since.
 */
function changedLabel(
  score: number | null,
  { exported, note }: FilledRow,
  stored: StoredLabel[],
): (Label & { sheet: string }) | undefined {
  // With no stamp, the item's first label stands for what the row held.
  exported ??= stampOf("old", stored[0]);
  const [sheet] = exported.split("-");
  const imported = stored.findLast((label) => label.sheet?.startsWith(`${sheet}-`))?.sheet;
  const stamp = stampOf(sheet, { score, note });
  const [before, now] = [imported ?? exported, stamp].map((each) => each.split("-"));
  const [isNewScore, isNewNote] = [now[1] !== before[1], note && now[2] !== before[2]];
  const latest = stored.at(-1);
  if (latest && !isNewScore && !isNewNote) return undefined;
  return {
    score: latest && !isNewScore ? latest.score : score,
    note: latest && !isNewNote ? latest.note : note,
    sheet: stamp,
  };
}

async function* filledRows(file: string): AsyncGenerator<FilledRow> {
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
      const [, hash, exported] = KEY.exec(textOf(key).trim().toLowerCase()) ?? [];
      if (!hash) throw new InputError(`${where()}: the key ${quote(key)} is none that we wrote.`);
      yield { where, key: hash, exported, cell, note: textOf(note).trim() || undefined };
    }
  }
}

/** Reads a label cell: `null` for a skip, and `undefined` for a blank or a dash. */
function scoreIn(
  cell: unknown,
  { choices, about, metric: { range: [low, high] } }: Criterion,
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
    const fits = about !== "pair" && (/\d/.test(word) || (low === 0 && high === 1));
    if (fits && score >= low && score <= high) return score;
  } catch (error) {
    if (!(error instanceof NumberError)) throw error;
  }
  throw new InputError(
    `${where()}: the label ${quote(cell)} is not ${choices.map(({ text }) => text).join(", ")} ` +
      `or ${SKIP}. Nothing was imported.`,
  );
}
