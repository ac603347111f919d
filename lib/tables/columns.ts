/** Which of a file's columns is which. */
import { distance } from "npm:fastest-levenshtein@1.0.16";
import { InputError } from "../errors.ts";
import { quote } from "./cells.ts";

/**
 * The columns that a reader understands, each with its other names in tiers. A tier counts only
 * when the file has no name of an earlier one.
 */
export type Vocabulary = Map<string, string[][]>;

/** Makes `Ground Truth`, `groundTruth` and `ground_truth` the same name. */
export function nameKey(name: string): string {
  return name.normalize("NFKC").toLowerCase().replace(/[\s_\-\p{Cf}]/gu, "");
}

/** The user's `columns` setting overrides the usual names, and may add columns. */
export function vocabularyOf(
  usual: Record<string, string[][]>,
  mapping: Record<string, string> = {},
): Vocabulary {
  const vocabulary: Vocabulary = new Map();
  for (const [name, tiers] of Object.entries(usual)) vocabulary.set(name, [[name], ...tiers]);
  for (const [name, source] of Object.entries(mapping)) {
    vocabulary.set(findName(name, Object.keys(usual)) ?? name, [[source]]);
  }
  return vocabulary;
}

/** The name among `names` that is `wanted`, exactly or else in another spelling. */
export function findName(wanted: string, names: string[]): string | undefined {
  if (names.includes(wanted)) return wanted;
  const key = nameKey(wanted);
  return names.find((name) => nameKey(name) === key);
}

/**
 * Maps each column's name to its position in the header. A column found by an alias keeps its
 * own name too. An ambiguous alias is ignored, or is an error if the column is `needed`.
 */
export function resolveColumns(
  header: string[],
  vocabulary: Vocabulary,
  needed: string[],
  file: string,
): Map<string, number> {
  const keys = header.map(nameKey);
  const understood = new Map<string, number>();
  for (const [name, tiers] of vocabulary) {
    for (const tier of tiers) {
      const wanted = tier.map(nameKey);
      const found = header.filter((_, index) => wanted.includes(keys[index]));
      if (found.length === 0) continue;
      const isSpeltOut = tier === tiers[0];
      // Only a mapping can choose between two spellings of one name.
      const chosen = isSpeltOut && tier[0] !== name && found.includes(tier[0]) ? [tier[0]] : found;
      if (chosen.length === 1) understood.set(name, header.indexOf(chosen[0]));
      else if (isSpeltOut || needed.includes(name)) {
        throw new InputError(
          `${file}: ${found.map(quote).join(" and ")} could each be the column "${name}". ` +
            `Rename one, or choose in the settings: columns: { ${name}: ${quote(found[0])} }`,
        );
      }
      break;
    }
  }
  const taken = new Set([...understood.keys()].map(nameKey));
  const columns = new Map<string, number>();
  header.forEach((own, index) => {
    for (const [name, source] of understood) if (source === index) columns.set(name, index);
    if (own !== "" && !taken.has(keys[index])) columns.set(own, index);
  });
  return columns;
}

/** Throws unless the file has every column that is required or that the user mapped. */
export function requireColumns(
  required: string[],
  mapping: Record<string, string> = {},
  { header, columns, file }: { header: string[]; columns: string[]; file: string },
): void {
  for (const [name, source] of Object.entries(mapping)) {
    if (findName(source, header)) continue;
    throw new InputError(
      `${file} has no column ${quote(source)}, which the columns setting gives for "${name}". ` +
        suggestColumn(source, header),
    );
  }
  const missing = required.find((name) => !findName(name, columns));
  if (missing === undefined) return;
  throw new InputError(
    `${file} has no column "${missing}". ${suggestColumn(missing, header)} ` +
      `If it has another name, say so in the settings: columns: { ${missing}: NAME }`,
  );
}

/** Names the column that was probably meant, and lists them all. */
export function suggestColumn(wanted: string, columns: string[]): string {
  const names = columns.filter(Boolean);
  const key = nameKey(wanted).slice(0, 100);
  const distances = names.map((name) => distance(key, nameKey(name).slice(0, 100)));
  const least = Math.min(...distances);
  const guess = least <= key.length / 3
    ? `Did you mean ${quote(names[distances.indexOf(least)])}? `
    : "";
  const listed = names.slice(0, 30).map(quote).join(", ") + (names.length > 30 ? ", …" : "");
  return `${guess}The columns are ${listed}.`;
}
