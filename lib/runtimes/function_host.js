/** Runs a user's JavaScript or TypeScript in a process of its own, on Deno or Node. */
import { serve } from "./serve.js";
import { takesSettings } from "./signature.js";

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

/**
 * Serves the requests of models/app/user_code.ts.
 * @param {(url: string) => Promise<{ module: object, files?: string[] }>} load
 *   Imports as the user's project does, and gives the files that were read meanwhile.
 */
export function host(load) {
  let main;
  serve(async ({ url, name, input, settings }) => {
    if (url) {
      const { module, files = [] } = await load(url).catch((error) => {
        throw explained(error);
      });
      main = functionIn(module, name);
      return { takesSettings: takesSettings(main), files };
    }
    try {
      const start = performance.now();
      const value = await (settings ? main(input, settings) : main(input));
      return { value, seconds: (performance.now() - start) / 1000 };
    } catch (error) {
      throw explained(error);
    }
  });
}
