import { parseJson, withoutCodeFence } from "../../text/json.ts";
import type { Score } from "../scorer.ts";
import { finalAnswer } from "../../text/final_answer.ts";

const FIELDS_NAMED = 5;

/**
 * The share of fields on which an answer and its ground truth agree, of all that either has.
 * Lists are compared in order. An answer that is not JSON is wrong, not missing.
 */
export function jsonMatch(answer: string, truth: string): Score {
  const expected = parseJson(withoutCodeFence(truth));
  if (expected === undefined) return { value: null, reason: "the ground truth is not JSON" };
  const actual = readAnswer(answer);
  if (actual === undefined) return { value: 0, reason: "the answer is not valid JSON" };

  const [wanted, given] = [fieldsOf(expected), fieldsOf(actual)];
  const paths = [...new Set([...wanted.keys(), ...given.keys()])];
  const wrong = paths.filter((path) => wanted.get(path) !== given.get(path));
  if (wrong.length === 0) return { value: 1 };
  const more = wrong.length > FIELDS_NAMED ? ` and ${wrong.length - FIELDS_NAMED} more` : "";
  return {
    value: (paths.length - wrong.length) / paths.length,
    reason: `differs at ${wrong.slice(0, FIELDS_NAMED).join(", ")}${more}`,
  };
}

/** The JSON that is the whole answer, its final "Answer:", or its last code block. */
function readAnswer(answer: string): unknown {
  const lastBlock = answer.split("```").slice(1, -1).at(-1) ?? "";
  for (const text of [answer, finalAnswer(answer), "```" + lastBlock + "```"]) {
    const value = parseJson(withoutCodeFence(text));
    if (value !== undefined) return value;
  }
}

/** Each innermost value as JSON, by its path. A queue, since a model can nest deeper than the stack. */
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
