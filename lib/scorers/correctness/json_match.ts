import { markedAnswer } from "../../text/final_answer.ts";
import {
  JSON_START,
  jsonIn,
  jsonValuesIn,
  parseExactJson,
  withoutCodeFence,
} from "../../text/json.ts";
import type { Score } from "../scorer.ts";

const FIELDS_NAMED = 5;

/** Parses a ground truth that is a JSON object or list. */
export function asJson(truth: string): object | undefined {
  const text = withoutCodeFence(truth);
  return JSON_START.test(text) ? parseExactJson(text) as object | undefined : undefined;
}

/**
 * The share of fields on which an answer and its ground truth agree, of all that either has.
 * Lists are compared in order. An answer that is not JSON is wrong, not missing.
 */
export function jsonMatch(answer: string, truth: string): Score {
  const expected = parseExactJson(withoutCodeFence(truth));
  if (expected === undefined) return { value: null, reason: "the ground truth is not JSON" };
  return compareJson(answerJson(answer), expected);
}

/**
 * Like `jsonMatch`, but only for an answer with one JSON value of the truth's shape. Tool calls may
 * come in any order. They score all or nothing, as does a list with no named fields.
 */
export function proveJson(answer: string, expected: object): Score | undefined {
  const whole = parseExactJson(withoutCodeFence(answer));
  const values = whole === undefined ? jsonValuesIn(markedText(answer)) : [whole];
  const wanted = callsIn(expected);
  // Many models write parallel calls one after another, each in a tag or on a line of its own.
  const given = wanted && callsIn(values.length === 1 ? values[0] : values);
  if (wanted && given) {
    const score = compareJson(inOrderOf(wanted, given), wanted);
    const reason = score.reason!.replace("as JSON", "as tool calls");
    return { ...score, value: Number(score.value === 1), reason };
  }
  const [actual] = values;
  if (values.length !== 1 || !(actual instanceof Object) || wanted) return undefined;
  if (Array.isArray(actual) !== Array.isArray(expected)) return undefined;
  const score = compareJson(actual, expected);
  if (JSON.stringify(expected).includes("{")) {
    // JSON with none of the truth's fields may hold the right answer under other names.
    const fields = fieldsOf(actual);
    return fieldsOf(expected).keys().some((path) => fields.has(path)) ? score : undefined;
  }
  // A list inside a sentence may be a citation or a step, and the order of a list may not matter.
  if (whole === undefined) return undefined;
  if (score.value === 1) return score;
  const [said, truth] = [actual, expected].map((list) =>
    String([...fieldsOf(list).values()].sort())
  );
  return said === truth || truth.includes('"') ? undefined : { ...score, value: 0 };
}

/** The marked final answer if it is JSON, else the reply: a marker may be text inside JSON. */
function markedText(answer: string): string {
  const marked = markedAnswer(answer)?.text;
  return marked && asJson(marked) ? marked : answer;
}

/** The JSON of the final answer, or else the reply's last. */
function answerJson(answer: string): unknown {
  const whole = parseExactJson(withoutCodeFence(answer));
  return whole === undefined ? jsonIn(markedText(answer)) : whole;
}

function compareJson(actual: unknown, expected: unknown): Score {
  const wanted = fieldsOf(expected);
  const given = actual === undefined ? new Map<string, string>() : fieldsOf(actual);
  const paths = [...new Set([...wanted.keys(), ...given.keys()])];
  const wrong = paths.filter((path) => wanted.get(path) !== given.get(path));

  // A field of a list's items is right if it is right in all of them.
  const fields = new Map<string, number>();
  for (const [path, value] of wanted) {
    const name = path.replace(/\[\d+\]/g, "[]").replace(/^\$\./, "");
    fields.set(name, Math.min(fields.get(name) ?? 1, Number(given.get(path) === value)));
  }
  const more = wrong.length > FIELDS_NAMED ? ` and ${wrong.length - FIELDS_NAMED} more` : "";
  const outcome = wrong.length > 0
    ? `differs at ${wrong.slice(0, FIELDS_NAMED).join(", ")}${more}`
    : "every field agrees";
  return {
    value: (paths.length - wrong.length) / paths.length,
    reason: actual === undefined ? "the answer is not valid JSON" : `compared as JSON: ${outcome}`,
    details: { fields: JSON.stringify(Object.fromEntries(fields)) },
  };
}

type Call = { name: string; arguments: unknown };

/** Reads a value as tool calls, normalised to one shape and without their ids. */
function callsIn(value: unknown): Call[] | undefined {
  const calls = [(value as { tool_calls?: unknown } | null)?.tool_calls ?? value].flat().map(
    (item) => {
      const outer = Object(item);
      const call = typeof outer.function === "object" ? Object(outer.function) : outer;
      const given = call.arguments ?? call.args ?? call.parameters ?? call.input;
      const parsed = typeof given === "string" ? parseExactJson(given) : given;
      return { name: call.name ?? call.tool, arguments: parsed };
    },
  );
  const isCall = (call: Call) =>
    typeof call.name === "string" && typeof call.arguments === "object";
  return calls.length > 0 && calls.every(isCall) ? calls : undefined;
}

/** Aligns `given` with `wanted`: equal calls first, then by name. Extra calls go last. */
function inOrderOf(wanted: Call[], given: Call[]): (Call | undefined)[] {
  const left = new Set(given);
  const placed: (Call | undefined)[] = wanted.map(() => undefined);
  for (
    const keyOf of [(call: Call) => String([...fieldsOf(call)].sort()), (call: Call) => call.name]
  ) {
    const byKey = Map.groupBy(left, keyOf);
    wanted.forEach((call, i) => left.delete((placed[i] ??= byKey.get(keyOf(call))?.pop())!));
  }
  return [...placed, ...left];
}

/** Each leaf as JSON, by its path. It does not recurse: a model can nest past the stack. */
function fieldsOf(root: unknown): Map<string, string> {
  const fields = new Map<string, string>();
  const queue: [string, unknown][] = [["$", root]];
  for (const [path, value] of queue) {
    const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
    if (children.length === 0) fields.set(path, JSON.stringify(value));
    for (const [key, child] of children) {
      const name = /^[\p{L}\p{N}_]+$/u.test(key) ? key : JSON.stringify(key);
      queue.push([Array.isArray(value) ? `${path}[${key}]` : `${path}.${name}`, child]);
    }
  }
  return fields;
}
