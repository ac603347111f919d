/** Compiles a prompt that uses Jinja, and finds the columns that it needs. */
import { parse, tokenize } from "npm:@huggingface/jinja@0.5.13";
import { InputError, messageOf } from "../errors.ts";
import { quote } from "../tables/cells.ts";
import { CONSTANTS, type Node, Renderer } from "./jinja_renderer.ts";
import { stepsOf, type TemplateValues } from "./placeholder.ts";
import { AS_TEXT, type Piece, QUOTED, type Slot } from "./template_syntax.ts";

export interface Jinja {
  /** Names that must be columns. */
  variables: string[];
  /** Names that may be missing, because `default` or `is defined` guards them. */
  optional: string[];
  /** The placeholders that name a column, and not a variable of a loop. */
  slots: Slot[];
  fill(values: TemplateValues): string;
}

const BLOCKS = ["body", "alternate", "defaultBlock"];
const SILENT = ["If", "For", "Set", "Comment", "Macro"];
const NOT_ASCII = new RegExp(String.raw`${QUOTED}|((?![\0-~])[\p{L}\p{M}\p{N}])`, "gsu");

export function compileJinja(
  pieces: Piece[],
  fillSlot: (slot: Slot, values: TemplateValues) => string,
): Jinja {
  const source = pieces.map((piece, index) => {
    if (typeof piece === "string") return piece.replaceAll("{", '{{ "{" }}');
    if (!("tag" in piece)) return `{{ __slot${index} }}`;
    // An expression is parsed alone first, so that a fault can be shown where it is.
    if (piece.tag.startsWith("{{")) parsed(ascii(piece.tag), quote(piece.tag));
    return ascii(piece.tag);
  });
  const program = parsed(source.join(""));
  const [variables, optional] = [new Set<string>(), new Set<string>()];
  const slots: Slot[] = [];

  function visitName(node: Node, scope: Set<string>): void {
    const slot = pieces[Number(/^__slot(\d+)$/.exec(node.value)?.[1])] as Slot | undefined;
    node.value = decoded(node.value);
    if (!slot) {
      if (!scope.has(node.value) && !Object.hasOwn(CONSTANTS, node.value)) {
        variables.add(node.value);
      }
      return;
    }
    const names = slot.mayBeJinja ? slot.path.split(/[ .]/) : stepsOf(slot.path).slice(0, 1);
    if (!names.some((name) => scope.has(name))) {
      slots.push(slot);
      Object.assign(node, {
        type: "Slot",
        fill: (values: TemplateValues) => fillSlot(slot, values),
      });
      return;
    }
    const format = slot.format ? ` | format_as("${slot.format}")` : "";
    visit(Object.assign(node, parsed(ascii(`{{ ${slot.path}${format} }}`)).body[0]), scope);
  }

  /** Collects the names that no loop, macro or `set` binds, and marks the nodes that print. */
  function visit(node: Node, scope: Set<string>): void {
    if (typeof node !== "object" || node === null) return;
    if (Symbol.iterator in node) return [...node as Iterable<Node>].forEach((n) => visit(n, scope));
    const inner = node.loopvar || node.name || node.call ? new Set(scope).add("caller") : scope;
    const bind = (target: Node, names: Set<string>): void => {
      if (target.type === "Identifier") names.add(target.value = decoded(target.value));
      else if (target.type === "TupleLiteral") target.value.forEach((n: Node) => bind(n, names));
      else if (target.key) bind(target.key, names);
      else visit(target, names);
    };
    const callArguments = (call: Node) => visit(call.args, scope);
    switch (node.type) {
      case "Identifier":
        return visitName(node, scope);
      case "Break":
      case "Continue":
        // Jinja2 lacks them too, and the library would lose what that turn had printed.
        throw new InputError("a loop takes no break or continue. Write {% for x in list if … %}.");
      case "For":
        bind(node.loopvar, inner.add("loop"));
        // In `for x in list if test`, only the test sees `x`.
        if (node.iterable.type === "SelectExpression") {
          visit(node.iterable.lhs = { type: "Loop items", value: node.iterable.lhs }, scope);
          visit(node.iterable.test, inner);
        } else visit(node.iterable = { type: "Loop items", value: node.iterable }, scope);
        break;
      case "Macro":
      case "CallStatement":
        if (node.name) bind(node.name, scope);
        for (const parameter of node.args ?? node.callerArgs ?? []) bind(parameter, inner);
        visit(node.call, scope);
        break;
      case "Set":
        visit(node.value, scope);
        break;
      case "MemberExpression":
        if (node.computed) visit(node.property, scope);
        else if (node.property.type === "Identifier") bind(node.property, new Set());
        return visit(node.object, scope);
      case "CallExpression":
        if (node.callee.type === "Identifier") bind(node.callee, new Set());
        else visit(node.callee, scope);
        return callArguments(node);
      case "KeywordArgumentExpression":
        return visit(node.value, scope);
      case "FilterStatement":
        callArguments(node.filter);
        break;
      case "FilterExpression":
      case "TestExpression": {
        const name = (node.test ?? node.filter.callee ?? node.filter).value;
        const isGuard = /^(default|(un)?defined)$/.test(name) && node.operand.type === "Identifier";
        visit(node.operand, scope);
        if (isGuard && variables.has(node.operand.value)) optional.add(node.operand.value);
        return callArguments(node.filter ?? {});
      }
      default:
        for (const key in node) if (![...BLOCKS, "operator"].includes(key)) visit(node[key], scope);
    }
    for (const key of BLOCKS.filter((key) => node[key])) {
      visit(node[key], inner);
      node[key] = node[key].map((value: Node) =>
        SILENT.includes(value.type) ? value : { type: "Print", value }
      );
    }
    if (node.type === "For") node.body = [{ type: "Loop turn", body: node.body }];
    if (node.type === "Set") bind(node.assignee, scope);
  }

  visit(program, new Set());
  return {
    variables: [...variables.difference(optional)],
    optional: [...optional],
    slots,
    fill: (values) => new Renderer(values).render(program),
  };
}

/** Parses with Jinja's own defaults for white space, unlike the library's `Template`. */
function parsed(source: string, shown = "it"): Node {
  try {
    return parse(tokenize(source, {}));
  } catch (error) {
    const cause = error instanceof TypeError ? "a block is never closed" : messageOf(error);
    throw new InputError(`${shown} is not valid Jinja (${cause.slice(0, 200)}). ${AS_TEXT}`);
  }
}

/** The library reads only ASCII names, and a column's may be in any script. */
function ascii(tag: string): string {
  return tag.replace(NOT_ASCII, (all, letter) => letter ? `_u${letter.codePointAt(0)}_` : all);
}

function decoded(name: string): string {
  return name.replace(/_u(\d{3,6})_/g, (_, code) => String.fromCodePoint(Number(code)));
}
