/** Answers that a log or a batch's output keeps inside the API's whole response. */
import { readCompletion, type WireCompletion } from "../models/http/completion.ts";
import { describeFault, faultOf } from "../models/http/faults.ts";
import { asCompletion } from "../models/http/responses.ts";
import type { Row } from "../records.ts";
import { isRecord } from "../tables/cells.ts";
import { structureOf } from "../tables/literals.ts";
import type { Layout } from "../tables/record_table.ts";

/** A quick test for an API response in a CSV cell, where most answers are plain text. */
const RESPONSE_AS_TEXT = /^\{.*["'](choices|status_code|object)["']/s;

/** A file whose records are themselves responses. */
export const BARE_COMPLETIONS: Layout = {
  fits: (record) =>
    isRecord(record) && !("answer" in record) && Boolean(completionIn(record)?.finish_reason),
  rows: (records) =>
    records.map((record) => ({
      ...record as object,
      choices: undefined,
      usage: undefined,
      answer: record,
    })),
};

/** The row's fields that an API response gives, or `undefined` if the cell is not a response. */
export function completionIn(cell: unknown): Partial<Row> | undefined {
  const isText = typeof cell === "string";
  const response = isText && RESPONSE_AS_TEXT.test(cell) ? structureOf(cell) : cell;
  if (!isRecord(response)) return undefined;
  // A batch's output puts the status beside the body.
  const { status_code: status, body = response } = response;
  if (typeof status === "number" && status >= 400) {
    return { answer: null, error: describeFault(faultOf(status, body)) };
  }
  const reply = readCompletion(asCompletion(body) as WireCompletion, null);
  return reply && {
    answer: reply.text,
    prompt_tokens: reply.usage?.input ?? null,
    completion_tokens: reply.usage?.output ?? null,
    finish_reason: reply.finishReason,
    model: reply.model ?? null,
  };
}

/** The path of a record's longest text, which is the likeliest to be the answer. */
export function pathOfLongestText(value: unknown, path: string): { path: string; length: number } {
  if (typeof value !== "object") return { path, length: String(value).length };
  return Object.entries(value ?? {})
    .map(([name, part]) => pathOfLongestText(part, `${path}.${name}`))
    .reduce((longest, next) => next.length > longest.length ? next : longest, { path, length: 0 });
}
