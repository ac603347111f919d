/** The kinds of value that settings take, as flags, files and the library spell them. */
import { z } from "npm:zod@4.6.7";
import { isRecord } from "../tables/cells.ts";

/** A number, or the text of one, since flags arrive as text. */
export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  return z.preprocess((value) => {
    const number = typeof value === "string" && value.trim() ? Number(value) : NaN;
    return Number.isNaN(number) ? value : number;
  }, schema);
}

/** One value or several: a list, or text with commas. */
export function several<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess(
    (value) => typeof value === "string" ? value.split(",") : [value].flat(),
    z.array(item).min(1),
  );
}

export function userCode<F>(): z.ZodType<string | F> {
  return z.custom<string | F>(
    (value) => typeof value === "string" || typeof value === "function",
    "expected the path of a file, or a function",
  );
}

export const text = z.string().min(1);
export const name = z.union([text, z.number().transform(String)], "expected a name");
export const variable = z.string().regex(
  /^[A-Z_][A-Z0-9_]*$/,
  "expected the name of an environment variable, in capitals, and not the key itself",
);
export const api = z.enum(["chat", "responses"]);
export const count = (most = Number.MAX_SAFE_INTEGER) => numeric(z.int().min(1).max(most));
export const positive = numeric(z.number().positive());
export const notNegative = numeric(z.number().min(0));
export const temperature = numeric(z.number().min(0).max(2));
export const records = z.custom<object[]>(Array.isArray, "expected a list of records");

export const range = z.preprocess(
  (value) => value === "none" ? null : typeof value === "string" ? value.split(":") : value,
  z.custom<[unknown, unknown] | null>((ends) => {
    if (ends === null) return true;
    const [low, high] = Array.isArray(ends) && ends.length === 2 ? ends.map(parseFloat) : [];
    return low < high &&
      Number.isFinite(Number((ends as unknown[])[0]) - Number((ends as unknown[])[1]));
  }, 'expected "low:high", such as "1:5", or "none"'),
).transform((ends) => ends && ends.map(Number) as [number, number]);

/** `90:10`, `90,10`, `v1=90,v2=10`, or the same as a list or a record. */
export const weights = z.preprocess((value) => {
  if (typeof value !== "string") return value;
  if (!value.includes("=")) return value.split(/[,:/]/);
  return Object.fromEntries(value.split(",").map((pair) => pair.trim().split("=")));
}, z.union([z.array(positive), z.record(z.string(), positive)], "expected shares, such as 90:10"));

export const params = z.record(z.string(), z.unknown()).refine(
  (fields) => !fields.stream && (fields.n ?? 1) === 1 && !fields.model && !fields.messages,
  "stream, n, model and messages cannot be passed through",
);

export const price = fields({
  input: notNegative,
  output: notNegative,
  cached: notNegative.optional(),
  cacheWrite: notNegative.optional(),
});

/** `question=user_input,id=key`, or the same as a record. */
export const columns = z.preprocess(
  (value) =>
    typeof value === "string"
      ? Object.fromEntries(value.split(",").map((pair) => pair.split("=").map((s) => s.trim())))
      : value,
  z.record(z.string(), text),
);

/** Gives `max-tokens` and `max_tokens` as `maxTokens`, and drops what is not set. */
export function withCamelCaseKeys(value: unknown): unknown {
  if (!isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .filter(([key, field]) => field !== undefined && (field !== null || key === "range"))
      .map(([key, field]) => [key.replace(/[-_](.)/g, (_, next) => next.toUpperCase()), field]),
  );
}

/** A record with these keys and no others, in any of their spellings. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess(withCamelCaseKeys, z.strictObject(shape));
}

export const check = z.preprocess(
  (value) => value === "off" || value === false ? { off: true } : value,
  fields({
    off: z.boolean().optional(),
    atLeast: numeric(z.number()).optional(),
    atMost: numeric(z.number()).optional(),
    margin: notNegative.optional(),
  }),
);
