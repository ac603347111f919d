import { jsonObjectsIn, withoutCodeFence } from "../../text/json.ts";
import type { Score } from "../scorer.ts";
import { afterThinking } from "../../text/thinking.ts";

const NUMBER = /^(?:\d+(?:[.,]\d+)?|\.\d+)(?:e-?\d+)?$/i;
const QUOTED_CHARS = 120;

/** The error that rejects a judge's reply, quoting its start. */
export function unreadable(problem: string, reply: string): Error {
  const text = afterThinking(reply).trim();
  const quote = text.length > QUOTED_CHARS ? `${text.slice(0, QUOTED_CHARS)}…` : text;
  return new Error(`its reply ${problem}: ${JSON.stringify(quote)}`);
}

/**
 * The JSON object with `field` in a judge's reply, if there is one. Two that differ are rejected:
 * one of them may be quoted from the answer under review.
 */
export function objectWith(field: string, reply: string): Record<string, unknown> | undefined {
  const objects = jsonObjectsIn(afterThinking(reply)).filter((object) => field in object);
  if (new Set(objects.map((object) => JSON.stringify(object[field]))).size > 1) {
    throw unreadable(`gives "${field}" more than once`, reply);
  }
  return objects.at(-1);
}

/** The reason that a judge gave beside its verdict. */
export function reasonIn(object: Record<string, unknown> | undefined): string | undefined {
  return typeof object?.reason === "string" ? object.reason.trim() || undefined : undefined;
}

/** Reads a bare number or a JSON object with `score`, from 0 to 1. Anything else throws. */
export function readScore(reply: string): Score {
  const object = objectWith("score", reply);
  const given = object ? object.score : withoutCodeFence(afterThinking(reply));
  const value = typeof given === "string" ? bareNumber(given) : given;
  if (typeof value !== "number") throw unreadable("has no score", reply);
  if (!(value >= 0 && value <= 1)) throw unreadable("has a score outside 0 to 1", reply);
  const reason = reasonIn(object);
  return reason ? { value, reason } : { value };
}

function bareNumber(text: string): number | undefined {
  const plain = text.replace(/^[\s*_`#>]+/, "").match(/^([^\s*_`]+)[\s*_`.]*$/)?.[1];
  const digits = plain?.replace(/\.$/, "") ?? "";
  return NUMBER.test(digits) ? Number(digits.replace(",", ".")) : undefined;
}
