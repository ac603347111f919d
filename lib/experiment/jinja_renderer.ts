/** Jinja's interpreter, given a query's columns, and held to limits of time and memory. */
import { Environment, Interpreter } from "npm:@huggingface/jinja@0.5.13";
import { InputError, messageOf } from "../errors.ts";
import { isBlank } from "../tables/cells.ts";
import {
  formatted,
  missingPart,
  partsOf,
  render,
  type TemplateValues,
  valueOf,
} from "./placeholder.ts";

/** A node of the syntax tree, whose types the library does not export. */
// deno-lint-ignore no-explicit-any
export type Node = any;
/** A value as the interpreter holds it. */
type Held = ReturnType<Interpreter["evaluate"]>;

/** Of the filled prompt, and of any value on the way. docs/files.md states the same figures. */
const MAX_CHARS = 20_000_000;
const MAX_RANGE = 100_000;
/** Work is counted in characters handled. An item of a list, and a step, count as many. */
const [MAX_WORK, ITEM, STEP] = [400_000_000, 50, 400];

const LIST_FILTER = /^(join|first|last|list|sort|unique|map|selectattr|rejectattr|items)$/;
/** A spreadsheet holds every value as text. */
const FALSE = /^(false|0)$/i;
const NUMBER = /^-?\d{1,15}(\.\d+)?$/;

/** Filters that prompts often use, and the library lacks. */
const ADDED = new Map<string, (value: unknown, ...args: Node[]) => unknown>([
  ["format_as", formatted],
  ["round", (value, digits = 0, method = "common") => {
    if (method !== "common") throw new Error(`round has no method ${method}`);
    return Number(formatted(value, `.${digits}f`));
  }],
  ["truncate", (value, length = 255, splitsWords = false, end = "...", leeway = 5) => {
    const chars = [...render(value)];
    if (chars.length <= length + leeway) return value;
    const kept = chars.slice(0, length - end.length).join("");
    return (splitsWords || !kept.includes(" ") ? kept : kept.slice(0, kept.lastIndexOf(" "))) + end;
  }],
]);

const hold = (value: unknown): Held => new Environment().set("value", value);
const known = (held: Held): Node => ({ type: "Known", held });

export class Renderer extends Interpreter {
  #values: TemplateValues;
  #columns = new Map<string, Held>();
  /** A blank cell: an empty text that is also an empty list, and not defined. */
  #blank = hold("");
  #work = 0;
  #printed = 0;

  constructor(values: TemplateValues) {
    super();
    this.#values = values;
    const constants = {
      true: true,
      false: false,
      none: null,
      True: true,
      False: false,
      None: null,
    };
    for (const entry of Object.entries({ ...constants, range })) this.global.set(...entry);
  }

  render(program: Node): string {
    try {
      return this.run(program).value as string;
    } catch (error) {
      if (error instanceof InputError) throw error;
      if (error instanceof RangeError) throw tooMuch();
      const cause = messageOf(error).replace(
        /([A-Z][a-z]+)Value/g,
        (_, kind) => kind.toLowerCase(),
      );
      throw new InputError(`Jinja cannot fill it (${cause.slice(0, 200)}).`);
    }
  }

  override evaluate(node: Node, scope: Environment): Held {
    const held = this.#evaluate(node, scope) ?? hold(undefined);
    const { value } = held;
    this.#spend(
      typeof value === "string" ? value.length : Array.isArray(value) ? value.length * ITEM : 0,
    );
    return held;
  }

  #evaluate(node: Node, scope: Environment): Held {
    const inner = (child: Node): Held => this.evaluate(child, scope);
    switch (node?.type) {
      case "Known":
        return node.held;
      case "Slot":
        return hold(node.fill(this.#values));
      case "Parts":
        return this.#parts(inner(node.value));
      case "Print":
        return this.#print(node.value, inner(node.value));
      case "Identifier": {
        const own = scope.lookupVariable(node.value);
        // A column may be named `range`.
        const isColumn = own.type === "UndefinedValue" ||
          (own.type === "FunctionValue" && valueOf(node.value, this.#values) !== undefined);
        return isColumn ? this.#column(node.value) : own;
      }
      case "MemberExpression": {
        let object = inner(node.object);
        const isText = node.isMethod || node.property.type === "SliceExpression";
        if (object === this.#blank && !isText) return object;
        if (!isText) object = this.#parts(object);
        return super.evaluate({ ...node, object: known(object) }, scope);
      }
      case "CallExpression": {
        if (node.callee.type !== "MemberExpression") {
          return super.evaluate(
            { ...node, callee: known(super.evaluate(node.callee, scope)) },
            scope,
          );
        }
        const name = node.callee.property.value;
        let object = inner(node.callee.object);
        if (/^(items|keys|values|get)$/.test(name)) object = this.#parts(object);
        const args = this.#arguments(name, object, node.args, scope);
        const callee = { ...node.callee, object: known(object), isMethod: true };
        return super.evaluate({ ...node, callee, args }, scope);
      }
      case "TestExpression": {
        const operand = inner(node.operand);
        const absent = hold(node.test.value === "none" ? null : undefined);
        return super.evaluate({
          ...node,
          operand: known(operand === this.#blank ? absent : operand),
        }, scope);
      }
      case "FilterExpression":
        return this.#filter(inner(node.operand), node.filter, scope);
      case "FilterStatement":
        return this.#filter(inner({ type: "Program", body: node.body }), node.filter, scope);
      case "BinaryExpression": {
        const operator = node.operator.value;
        if (operator === "and" || operator === "or") break;
        const [left, right] = typed(operator, [inner(node.left), inner(node.right)], node);
        if (!operator.endsWith("in")) this.#spend(sizeOf(left) + sizeOf(right));
        return super.evaluate({ ...node, left: known(left), right: known(right) }, scope);
      }
    }
    return super.evaluate(node, scope);
  }

  #column(name: string): Held {
    return this.#columns.getOrInsertComputed(name, () => {
      const value = valueOf(name, this.#values);
      if (isBlank(value)) return this.#blank;
      const held = hold(value);
      if (typeof value === "string" && FALSE.test(value)) held.__bool__ = () => hold(0).__bool__();
      return held;
    });
  }

  #parts(held: Held): Held {
    if (held === this.#blank || held.value === undefined || held.value === null) return hold([]);
    return typeof held.value === "string" ? hold(partsOf(held.value, this.#values)) : held;
  }

  #print(node: Node, held: Held): Held {
    if (held.type === "UndefinedValue" && node.type === "MemberExpression") {
      throw missingPart(pathOf(node));
    }
    if (held.type === "FunctionValue") throw new InputError(`${pathOf(node)} needs () after it.`);
    if ((this.#printed += sizeOf(held)) > MAX_CHARS) throw tooMuch();
    return held.type === "FloatValue" ? held : hold(render(plain(held)));
  }

  #filter(operand: Held, filter: Node, scope: Environment): Held {
    const name = (filter.callee ?? filter).value;
    const isAbsent = operand === this.#blank || operand.type === "NullValue";
    if (name === "default" && isAbsent) operand = hold(undefined);
    if (LIST_FILTER.test(name)) operand = this.#parts(operand);
    if (name === "length" && typeof operand.value === "string" && operand.value[0] === "[") {
      operand = this.#parts(operand);
    }
    this.#spend(sizeOf(operand));
    const args = this.#arguments(name, operand, filter.args ?? [], scope);
    const added = ADDED.get(name);
    if (added && operand === this.#blank) return operand;
    if (added && operand.value !== undefined && args.every((arg) => arg.held)) {
      const value = added(plain(operand), ...args.map((arg) => plain(arg.held)));
      const isFloat = typeof value === "number" && operand.type !== "IntegerValue";
      return isFloat ? super.evaluate({ type: "FloatLiteral", value } as Node, scope) : hold(value);
    }
    const node = { operand: known(operand), filter: filter.args ? { ...filter, args } : filter };
    return super.evaluate({ type: "FilterExpression", ...node }, scope);
  }

  /** Evaluates a call's arguments, to refuse beforehand a call that would multiply its operand. */
  #arguments(name: string, operand: Held, args: Node[], scope: Environment): Node[] {
    if (/attr$/.test(name)) return args;
    const values = args.map((arg) => this.evaluate(arg.key ? arg.value : arg, scope));
    const text = typeof operand.value === "string" ? operand.value : undefined;
    const widths = values.map((held) =>
      typeof held.value === "number" && name !== "replace" ? held.value : sizeOf(held)
    );
    if (/^(replace|indent|join|tojson)$/.test(name)) {
      const at = name === "replace" ? String(values[0]?.value) : name === "indent" ? "\n" : "";
      const places = text?.split(at, MAX_CHARS / ITEM).length ?? sizeOf(operand, 0) / ITEM;
      if (places * Math.max(0, ...widths) > MAX_CHARS) throw tooMuch();
    }
    return args.map((arg, i) => arg.key ? { ...arg, value: known(values[i]) } : known(values[i]));
  }

  #spend(chars: number): void {
    if (chars > MAX_CHARS || (this.#work += STEP + chars) > MAX_WORK) throw tooMuch();
  }
}

/** Reads `"3"` as 3 and `"true"` as true, where the operator or the other side shows that it is. */
function typed(operator: string, sides: Held[], node: Node): Held[] {
  if (/in$|~/.test(operator) || [node.left.type, node.right.type].includes("StringLiteral")) {
    return sides;
  }
  const read = sides.map((side) => {
    const text = typeof side.value === "string" ? side.value.toLowerCase() : "";
    if (text === "true" || text === "false") return hold(text === "true");
    return NUMBER.test(text) ? hold(Number(text)) : side;
  });
  return read.some(({ value }) => typeof value === "string") ? sides : read;
}

/** A value's size with all that it holds. It stops at the limit, as lists may share their parts. */
function sizeOf(held: Held, perChar = 1): number {
  let size = 0;
  const visit = ({ value }: Held): void => {
    size += typeof value === "string" ? value.length * perChar : 0;
    if (size > MAX_CHARS) throw tooMuch();
    if (!Array.isArray(value) && !(value instanceof Map)) return;
    for (const part of value.values()) size += ITEM, visit(part);
  };
  visit(held);
  return size;
}

function plain({ value }: Held): unknown {
  if (Array.isArray(value)) return value.map(plain);
  if (!(value instanceof Map)) return value;
  return Object.fromEntries([...value].map(([key, part]) => [key, plain(part)]));
}

function pathOf(node: Node): string {
  if (node.type !== "MemberExpression") return typeof node.value === "object" ? "…" : node.value;
  const step = node.property.type === "StringLiteral"
    ? `"${node.property.value}"`
    : pathOf(node.property);
  return pathOf(node.object) + (node.computed ? `[${step ?? "…"}]` : `.${step}`);
}

function range(...bounds: number[]): number[] {
  const [start, stop, step = 1] = bounds.length === 1 ? [0, ...bounds] : bounds.map(Number);
  const length = Math.ceil((stop - start) / step);
  if (!(length <= MAX_RANGE)) throw tooMuch();
  return Array.from({ length }, (_, index) => start + index * step);
}

function tooMuch(): InputError {
  return new InputError(
    `filling it takes too much. The limits are ${MAX_CHARS.toLocaleString("en-US")} characters, ` +
      `a million steps, and ${MAX_RANGE.toLocaleString("en-US")} numbers in a range. ` +
      `Look for a loop or a macro that runs away.`,
  );
}
