/** Which version the others are compared with. */
import { InputError } from "../errors.ts";
import type { Table } from "./table.ts";

/** Common names for the version in use. If several occur, the earliest here is the baseline. */
const BASELINE_WORDS = (
  "baseline control base before old previous prev original v0 v1 " +
  "prod production main master stable live current champion"
).split(" ");

interface Choice {
  baseline?: string;
  /** The versions in their order, where that is known. */
  versions?: string[];
  require?: string;
}

export function versionsOf(table: Table, choice: Choice): { order: string[]; baseline: string } {
  const names = [...new Set([...choice.versions ?? [], ...table.versions.list.toSorted()])];
  if (names.length < 2) {
    const found = names.length === 0 ? "there are no rows" : `all rows are of "${names[0]}"`;
    throw new InputError(`a verdict needs two versions or more, but ${found}`);
  }
  const baseline = choice.baseline ?? choice.versions?.[0] ??
    baselineByName(table.versions.list, Boolean(choice.require));
  if (!names.includes(baseline)) {
    throw new InputError(`the baseline "${baseline}" is none of the versions: ${names.join(", ")}`);
  }
  return { baseline, order: choice.versions ? names : [...new Set([baseline, ...names])] };
}

/** The version with a typical baseline's name, else the first. A gate needs exactly one match. */
function baselineByName(names: string[], isGate: boolean): string {
  const wordsOf = (name: string): string[] => name.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  const usual = new Set([
    ...BASELINE_WORDS.flatMap((word) => names.filter((name) => wordsOf(name).includes(word))),
    ...names.filter((name) => name.toUpperCase() === "A"),
  ]);
  if (isGate && usual.size !== 1) {
    throw new InputError(
      `--require must know which version is in use. Name one of ${
        names.join(", ")
      } with --baseline`,
    );
  }
  return [...usual, ...names][0];
}
