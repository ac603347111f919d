/** Runs a user's JavaScript or TypeScript in a process of its own, on Deno or Node. */
import { serve } from "./serve.js";

const MOST_TRACES = 5;
const tracesShown = new Set();

/** Prints the user's part of the stack, once for each place. */
function explained(thrown) {
  if (!(thrown instanceof Error)) return new Error(String(thrown));
  const frames = String(thrown.stack).split("\n")
    .filter((line) => /^\s+at /.test(line) && !/[( ](node|ext):|runtimes[\\/]/.test(line));
  const place = frames.join("\n");
  if (place && tracesShown.size < MOST_TRACES && !tracesShown.has(place)) {
    tracesShown.add(place);
    console.error("%s\n%s", String(thrown), place);
  }
  return new Error(thrown.message);
}

function functionIn(module, name) {
  // What CommonJS exports is the module's default.
  const exported = typeof module.default === "object" ? { ...module, ...module.default } : module;
  const names = Object.keys(exported)
    .filter((key) => typeof exported[key] === "function" && key !== "module.exports");
  const chosen = name ?? (names.length === 1 ? names[0] : "default");
  if (names.includes(chosen)) return exported[chosen];
  throw new Error(
    names.length === 0
      ? "it must export a function: export default (query) => ..."
      : `it exports ${names.join(", ")}; name one after the path, as in :${names[0]}`,
  );
}

/** Streaming libraries give promises for the text and the usage, or the text in pieces. */
async function awaited(value) {
  if (value?.[Symbol.asyncIterator]) {
    let text = "";
    for await (const piece of value) {
      if (typeof piece !== "string") throw new TypeError("its stream must give text");
      text += piece;
    }
    return text;
  }
  const fields = value && typeof value === "object" ? Object.entries(value) : [];
  const isPending = (field) => field?.then || field?.[Symbol.asyncIterator];
  if (!fields.some(([, field]) => isPending(field))) return value;
  return Object.fromEntries(
    await Promise.all(fields.map(async ([name, field]) => [name, await awaited(await field)])),
  );
}

/**
 * Calls a user's function, and times it until its whole result is there.
 * @param {Function} code
 * @param {{ input: unknown, settings?: object }} request
 * @returns {Promise<{ value: unknown, seconds: number }>}
 */
export async function timedCall(code, { input, settings }) {
  const start = performance.now();
  const value = await awaited(await (settings ? code(input, settings) : code(input)));
  return { value, seconds: (performance.now() - start) / 1000 };
}

/**
 * Whether a function takes its version's settings as a second argument. If not, changing them
 * causes no new calls. A default that is no object, as in `(query, k = 3)`, is left alone.
 * @param {Function} code
 */
export function takesSettings(code) {
  if (code.length > 1) return true;
  const source = Function.prototype.toString.call(code);
  if (/^(async\s+)?[\w$]+\s*=>/.test(source)) return false;
  // `length` omits default and rest parameters, so parse the top level of the parameter list.
  let [list, depth] = ["", 0];
  for (const character of source.slice(source.indexOf("(") + 1)) {
    if (depth === 0) list += character;
    depth += "([{".includes(character) - ")]}".includes(character);
    if (depth < 0) break;
  }
  const [first, second = ""] = list.split(",");
  return first.includes("...") || /\.\.\.|=\s*(\{|null|undefined|void)/.test(second);
}

/**
 * Serves the requests of models/app/user_code.ts.
 * @param {(url: string) => Promise<object>} load Imports as the user's project does.
 */
export function host(load) {
  let main;
  serve(async ({ url, name, ...call }) => {
    try {
      if (!url) return await timedCall(main, call);
      main = functionIn(await load(url), name);
      return { takesSettings: takesSettings(main) };
    } catch (error) {
      throw explained(error);
    }
  });
}
