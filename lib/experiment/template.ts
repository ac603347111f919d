/** Prompts with `{column}` placeholders, and with Jinja where they use it. */
import { InputError } from "../errors.ts";
import { isBlank } from "../tables/cells.ts";
import { findName, suggestColumn } from "../tables/columns.ts";
import { compileJinja, type Jinja } from "./jinja.ts";
import {
  formatted,
  render,
  stepsOf,
  type TemplateValues,
  valueAt,
  valueOf,
} from "./placeholder.ts";
import { type Piece, scan, type Slot, type UnfilledSpelling } from "./template_syntax.ts";

export interface Template {
  /**
   * The columns that it uses: each once, as the prompt spells it. `{user.name}` gives `user.name`
   * and `user`, since a column may have either name.
   */
  placeholders: string[];
  /** The columns that the template requires, given the columns that the file has. */
  needs(columns: string[]): string[];
  /** The placeholder's path, if the template is a single placeholder and nothing else. */
  lone?: string;
  /** Python placeholders that we cannot fill. Each is an error if it names a column. */
  unfilled: UnfilledSpelling[];
  /** Throws an `InputError` for values that do not fit. */
  fill(values: TemplateValues): string;
}

/**
 * A placeholder finds its column whatever the letter case, and with spaces, hyphens or underscores
 * between its words. Values are never filled again. Throws for a spelling that would not be filled.
 */
export function compileTemplate(text: string): Template {
  const { pieces, unfilled } = scan(text);
  const slots = new Map(pieces.filter(isSlot).map((slot) => [slot, compileSlot(slot)]));
  const fillSlot = (slot: Slot, values: TemplateValues): string => slots.get(slot)!.fill(values);
  const jinja = pieces.some((piece) => typeof piece !== "string" && !isSlot(piece))
    ? compileJinja(pieces, fillSlot)
    : undefined;
  const used = (jinja?.slots ?? [...slots.keys()]).map((slot) => slots.get(slot)!);
  const [first, ...others] = pieces.filter((piece) => !isBlank(piece));
  const { variables = [], optional = [] } = jinja ?? {};
  return {
    placeholders: [...new Set([...used.flatMap(({ names }) => names), ...variables, ...optional])],
    needs: (columns) => [...used.flatMap((slot) => slot.needs(columns)), ...variables],
    lone: others.length === 0 && first && isSlot(first) ? first.path : undefined,
    unfilled,
    fill: jinja?.fill ??
      ((values) => pieces.map((piece) => isSlot(piece) ? fillSlot(piece, values) : piece).join("")),
  };
}

function isSlot(piece: Piece): piece is Slot {
  return typeof piece !== "string" && "path" in piece;
}

function compileSlot({ path, format, mayBeJinja }: Slot) {
  let expression: Jinja | undefined;
  try {
    if (mayBeJinja) expression = compileJinja([{ tag: `{{ ${path} }}` }], () => "");
  } catch {
    // Text that does not parse as an expression can only be a column's name.
  }
  const parts = expression?.variables ?? stepsOf(path).slice(0, 1);
  return {
    names: [path, ...parts],
    needs(columns: string[]): string[] {
      const isKnown = (name: string) => findName(name, columns);
      return !isKnown(path) && parts.some(isKnown) ? parts : [path];
    },
    fill(values: TemplateValues): string {
      const has = (name: string) => valueOf(name, values) !== undefined;
      if (expression && !has(path) && parts.some(has)) return expression.fill(values);
      const value = valueAt(path, values);
      return format ? formatted(value, format) : render(value);
    },
  };
}

/** Throws if a placeholder names none of the columns. `where` names the prompt. */
export function checkPlaceholders(template: Template, columns: string[], where: string): void {
  const spelling = template.unfilled.find(({ name }) => findName(name, columns));
  if (spelling) throw new InputError(`${where}: ${spelling.advice}`);
  const unknown = template.needs(columns).find((name) => !findName(name, columns));
  if (unknown === undefined) return;
  throw new InputError(
    `${where}: the placeholder {${unknown}} names no column. ${suggestColumn(unknown, columns)} ` +
      `To keep it as text, put a backslash before its first brace: \\{${unknown}}.`,
  );
}
