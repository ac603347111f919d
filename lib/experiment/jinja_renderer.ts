/**
 * The library's interpreter, given a query's columns, and held to limits of time and memory.
 *
 * A spreadsheet holds every value as text, so a cell that spells a number, a boolean, a list or an
 * object is read as one, once. Wherever text is wanted, it is again the text that was typed.
 */
import { isDeepStrictEqual } from "node:util";
import { Environment, Interpreter } from "npm:@huggingface/jinja@0.5.13";
import { InputError, messageOf } from "../errors.ts";
import { isBlank } from "../tables/cells.ts";
import { typedCell } from "../tables/literals.ts";
import { formatted, missingPart, render, type TemplateValues, valueOf } from "./placeholder.ts";

/** A node of the syntax tree, whose types the library does not export. */
// deno-lint-ignore no-explicit-any
export type Node = any;
/** A value as the interpreter holds it. */
type Value = ReturnType<Interpreter["evaluate"]>;

/** The size limit of the filled prompt, and of any intermediate value. The docs state it too. */
const MAX_CHARS = 20_000_000;
const MAX_RANGE = 100_000;
/** Work is measured in characters built. A list item counts as `ITEM`, and a step as `STEP`. */
const MAX_WORK = 400_000_000;
const ITEM = 50;
const STEP = 400;

export const CONSTANTS = {
  true: true,
  false: false,
  none: null,
  True: true,
  False: false,
  None: null,
};

const LIST_FILTER = /^(join|first|last|list|sort|unique|map|selectattr|rejectattr|items)$/;
const TEXT_FILTER = /^(upper|lower|title|capitalize|trim|replace|indent|truncate|string)$/;
/** How many of a call's first arguments are texts. */
const TEXT_ARGUMENTS = new Map(
  Object.entries({ replace: 2, get: 1, split: 1, join: 1, startswith: 1, endswith: 1 }),
);
const OBJECT_METHOD = /^(items|keys|values|get)$/;

/** Filters that prompts often use, and that the library lacks or gets wrong. */
const OWN_FILTERS = new Map<string, (value: Node, ...args: Node[]) => unknown>([
  ["capitalize", capitalized],
  ["title", (text) => text.replace(/[^-\s({[<]+/g, capitalized)],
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

/** For a call whose result in the library differs from Jinja2's, says what to write instead. */
function adviceAgainst(name: string, operand: unknown, args: Node[]): string | false {
  if (/^\.[lr]?strip$/.test(name)) return args.length > 0 && "use replace, or a slice";
  if (name === ".title" || name === ".capitalize") return `write | ${name.slice(1)}`;
  if (name === "tojson") return args.some(({ key }) => !key) && "write tojson(indent=2)";
  if (name === "join") {
    const hasAttribute = args.length > 1 || args[0]?.key?.value === "attribute";
    return hasAttribute && 'write | map(attribute="…") | join';
  }
  const startsAsNumber = typeof operand === "string" && parseFloat(operand) !== Number(operand) &&
    !isNaN(parseFloat(operand));
  return /^(int|float)$/.test(name) && startsAsNumber && "keep only the number in the cell";
}

const hold = (value: unknown): Value => new Environment().set("value", value);
/** A node that stands for a value which is already worked out. */
const asNode = (held: Value): Node => ({ type: "Known", held });
const isText = ({ value }: Value): boolean => typeof value === "string";
const hasParts = ({ value }: Value): boolean => Array.isArray(value) || value instanceof Map;

export class Renderer extends Interpreter {
  #values: TemplateValues;
  #columns = new Map<string, Value>();
  /** The text of each column, as it was typed. */
  #cellTexts = new Map<Value, string>();
  /** A blank cell: an empty text that is also an empty list, and not defined. */
  #blank = hold("");
  #work = 0;
  #paidFor = new WeakSet<Value>();

  constructor(values: TemplateValues) {
    super();
    this.#values = values;
    for (const [name, value] of Object.entries({ ...CONSTANTS, range })) {
      this.global.set(name, value);
    }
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

  override evaluate(node: Node, scope: Environment): Value {
    const held = this.#evaluate(node, scope) ?? hold(undefined);
    // A value's size is counted once, so a loop may look up a long list in every iteration.
    this.#work += STEP + (this.#paidFor.has(held) ? 0 : sizeOf(held));
    this.#paidFor.add(held);
    if (this.#work > MAX_WORK) throw tooMuch();
    return held;
  }

  #evaluate(node: Node, scope: Environment): Value {
    const inner = (child: Node): Value => this.evaluate(child, scope);
    switch (node?.type) {
      case "Known":
        return node.held;
      case "Slot":
        return hold(node.fill(this.#values));
      case "Loop items":
        return this.#asList(inner(node.value));
      case "Loop turn":
        // In Jinja2 a `set` lasts for one iteration, whereas the library would keep it.
        return super.evaluate({ ...node, type: "Program" }, new Environment(scope));
      case "Print":
        return this.#print(node.value, inner(node.value));
      case "Identifier": {
        const own = scope.lookupVariable(node.value);
        // A column may be named `range`.
        const isColumn = own.type === "UndefinedValue" ||
          (own.type === "FunctionValue" && valueOf(node.value, this.#values) !== undefined);
        return isColumn ? this.#column(node.value) : own;
      }
      case "MemberExpression":
        return this.#member(inner(node.object), node, scope);
      case "CallExpression": {
        if (node.callee.type !== "MemberExpression") {
          const callee = asNode(super.evaluate(node.callee, scope));
          return super.evaluate({ ...node, callee }, scope);
        }
        const name = node.callee.property.value;
        const given = inner(node.callee.object);
        const object = OBJECT_METHOD.test(name)
          ? given === this.#blank ? hold({}) : given
          : this.#asText(given);
        const args = this.#arguments(`.${name}`, object, node.args, scope);
        const callee = asNode(super.evaluate({ ...node.callee, object: asNode(object) }, scope));
        return super.evaluate({ ...node, callee, args }, scope);
      }
      case "TestExpression": {
        const operand = inner(node.operand);
        const absent = hold(node.test.value === "none" ? null : undefined);
        return super.evaluate({
          ...node,
          operand: asNode(operand === this.#blank ? absent : operand),
        }, scope);
      }
      case "FilterExpression":
        return this.#filter(inner(node.operand), node.filter, scope);
      case "FilterStatement":
        return this.#filter(inner({ type: "Program", body: node.body }), node.filter, scope);
      case "BinaryExpression":
        if (node.operator.value === "and" || node.operator.value === "or") break;
        return this.#operate(inner(node.left), inner(node.right), node, scope);
    }
    return super.evaluate(node, scope);
  }

  #column(name: string): Value {
    return this.#columns.getOrInsertComputed(name, () => {
      const cell = valueOf(name, this.#values);
      if (isBlank(cell)) return this.#blank;
      const held = hold(typedCell(cell));
      if (typeof cell !== "object") this.#cellTexts.set(held, String(cell));
      return held;
    });
  }

  /** A value as a placeholder would print it. */
  #textOf(held: Value): string {
    return this.#cellTexts.get(held) ??
      (held.type === "FloatValue" ? held.toString() : render(plain(held)));
  }

  /** A cell as text. Any other value is left for the library to take or refuse. */
  #asText(held: Value): Value {
    return this.#cellTexts.has(held) ? hold(this.#textOf(held)) : held;
  }

  #asList(held: Value): Value {
    if (held === this.#blank || held.value === undefined || held.value === null) return hold([]);
    if (held.value !== this.#values.context) return held;
    throw new InputError(
      `the context is one text, with blank lines between its passages. ` +
        String.raw`For its paragraphs, use context.split("\n\n") inside {{ }} or {% %}.`,
    );
  }

  #member(given: Value, node: Node, scope: Environment): Value {
    const isSlice = node.property.type === "SliceExpression";
    if (given === this.#blank && !isSlice) return given;
    const object = hasParts(given) ? given : this.#asText(isSlice ? given : this.#asList(given));
    const property = node.computed && object.value instanceof Map && !isSlice
      ? asNode(this.#asText(this.evaluate(node.property, scope)))
      : node.property;
    return super.evaluate({ ...node, object: asNode(object), property }, scope);
  }

  #operate(left: Value, right: Value, node: Node, scope: Environment): Value {
    const operator = node.operator.value;
    const isNegated = operator === "!=" || operator === "not in";
    if (operator === "==" || operator === "!=") {
      return hold(this.#areEqual(left, right) !== isNegated);
    }
    if (operator === "~") return hold(this.#textOf(left) + this.#textOf(right));
    if (operator.endsWith("in") && Array.isArray(right.value)) {
      return hold(right.value.some((item) => this.#areEqual(left, item)) !== isNegated);
    }
    if (operator.endsWith("in") || (operator === "+" && (isText(left) || isText(right)))) {
      [left, right] = [left, right].map((side) => hasParts(side) ? side : this.#asText(side));
    }
    if (operator === "+" && isText(left) !== isText(right)) {
      throw new Error("+ takes two texts or two numbers; join others with ~, and sums in brackets");
    }
    if (operator === "%" && (Number(left.value) < 0 || Number(right.value) < 0)) {
      throw new Error("% takes no negative number here");
    }
    return super.evaluate({ ...node, left: asNode(left), right: asNode(right) }, scope);
  }

  /** The library compares as JavaScript does, where 0 equals "" and no list equals another. */
  #areEqual(a: Value, b: Value): boolean {
    if (hasParts(a) || hasParts(b)) return isDeepStrictEqual(plain(a), plain(b));
    const areNumbers = [a, b].every(({ value }) => ["number", "boolean"].includes(typeof value));
    return areNumbers ? Number(a.value) === Number(b.value) : this.#textOf(a) === this.#textOf(b);
  }

  #print(node: Node, held: Value): Value {
    if (held.type === "UndefinedValue" && node.type === "MemberExpression") {
      throw missingPart(pathOf(node));
    }
    if (held.type === "FunctionValue") throw new InputError(`${pathOf(node)} needs () after it.`);
    return hold(this.#textOf(held));
  }

  #filter(operand: Value, filter: Node, scope: Environment): Value {
    const name = (filter.callee ?? filter).value;
    const isAbsent = operand === this.#blank || operand.type === "NullValue";
    if (name === "default" && isAbsent) operand = hold(undefined);
    if (LIST_FILTER.test(name)) operand = this.#asList(operand);
    if (TEXT_FILTER.test(name) || (name === "length" && !hasParts(operand))) {
      operand = this.#asText(operand);
    }
    if (name === "join" && Array.isArray(operand.value)) {
      operand = hold(operand.value.map((item) => this.#textOf(item)));
    }
    const args = this.#arguments(name, operand, filter.args ?? [], scope);
    const own = OWN_FILTERS.get(name);
    if (own && operand === this.#blank) return operand;
    if (own && operand.value !== undefined && args.every((arg) => arg.held)) {
      const value = own(plain(operand), ...args.map((arg) => plain(arg.held)));
      const isFloat = typeof value === "number" && operand.type !== "IntegerValue";
      return isFloat ? super.evaluate({ type: "FloatLiteral", value } as Node, scope) : hold(value);
    }
    const node = { operand: asNode(operand), filter: filter.args ? { ...filter, args } : filter };
    return super.evaluate({ type: "FilterExpression", ...node }, scope);
  }

  /** Evaluates the arguments of a filter or a `.method`, and refuses a call that would go wrong. */
  #arguments(name: string, operand: Value, args: Node[], scope: Environment): Node[] {
    const advice = adviceAgainst(name, operand.value, args);
    if (advice) throw new Error(`this use of ${name} would not give Jinja2's result: ${advice}`);
    if (/attr$/.test(name)) return args;
    const texts = TEXT_ARGUMENTS.get(name.replace(".", "")) ?? 0;
    return args.map((arg, index) => {
      const held = this.evaluate(arg.key ? arg.value : arg, scope);
      const value = asNode(index < texts && !hasParts(held) ? this.#asText(held) : held);
      return arg.key ? { ...arg, value } : value;
    });
  }
}

function capitalized(text: string): string {
  return text.toLowerCase().replace(/^./u, (first) => first.toUpperCase());
}

/** A value's size with all that it holds. It stops at the limit, as lists may share their parts. */
function sizeOf(held: Value): number {
  let size = 0;
  const visit = ({ value }: Value): void => {
    size += typeof value === "string" ? value.length : 0;
    if (size > MAX_CHARS) throw tooMuch();
    if (!Array.isArray(value) && !(value instanceof Map)) return;
    for (const part of value.values()) size += ITEM, visit(part);
  };
  visit(held);
  return size;
}

function plain({ value }: Value): unknown {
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
