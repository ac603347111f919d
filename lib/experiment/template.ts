/** Prompts with `{column}` placeholders. */
import { InputError } from "../errors.ts";
import { textOf } from "../tables/cells.ts";
import { findName, suggestColumn } from "../tables/columns.ts";

export interface Template {
  /** Each name once, as the prompt spells it. */
  placeholders: string[];
  fill(values: Record<string, unknown>): string;
}

/** Starts with a letter, so that JSON and a regular expression's `{3}` are left alone. */
const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{N}_ .-]{0,98}[\p{L}\p{M}\p{N}_])?`;
const PLACEHOLDER = new RegExp(String.raw`(\\?)(?:\{\{ *(${NAME}) *\}\}|\{(${NAME})\})`, "gu");

/**
 * `{column}` and `{{ column }}` are filled, in one pass; `\{column}` is literal. A placeholder finds
 * its column whatever the letter case, and with spaces, hyphens or underscores between its words.
 */
export function compileTemplate(text: string): Template {
  const slots: { before: string; name: string }[] = [];
  let literal = "";
  let position = 0;
  for (const { 0: whole, 1: escape, 2: double, 3: single, index } of text.matchAll(PLACEHOLDER)) {
    literal += text.slice(position, index);
    position = index + whole.length;
    if (escape) literal += whole.slice(1);
    else {
      slots.push({ before: literal, name: double ?? single });
      literal = "";
    }
  }
  const ending = literal + text.slice(position);
  return {
    placeholders: [...new Set(slots.map(({ name }) => name))],
    fill(values) {
      let filled = "";
      for (const { before, name } of slots) {
        const column = Object.hasOwn(values, name) ? name : findName(name, Object.keys(values));
        filled += before + (column === undefined ? "" : render(values[column]));
      }
      return filled + ending;
    },
  };
}

/** Throws if a placeholder names none of the columns. `where` names the prompt. */
export function checkPlaceholders(template: Template, columns: string[], where: string): void {
  const unknown = template.placeholders.find((name) => !findName(name, columns));
  if (unknown === undefined) return;
  throw new InputError(
    `${where}: the placeholder {${unknown}} names no column. ${suggestColumn(unknown, columns)} ` +
      `To keep it as text, write \\{${unknown}}.`,
  );
}

/** A list of plain values goes one to a line; anything nested is JSON. */
function render(value: unknown): string {
  const isPlainList = Array.isArray(value) && value.every((item) => typeof item !== "object");
  return isPlainList ? value.map(textOf).join("\n") : textOf(value);
}
