/**
 * After a cell has failed, Deno's kernel runs the queued ones all the same, and a variable that the
 * cell was to replace keeps its old value. So the old results themselves refuse to be used.
 */
import { InputError, RunError } from "../errors.ts";
import { speltAsOptions } from "../experiment/spelling.ts";
import { plainText } from "../text/format.ts";

class Skipped extends Error {
  override name = "Skipped";
  constructor(cause: string) {
    super(`${cause}. Run the cells above again.`);
    this.stack = `${this.name}: ${this.message}`;
  }
}

type Results = WeakRef<object>[];

let usable: Results = [];
/** Maps each result to itself and to the results that it was made from. */
const lineages = new WeakMap<object, Results>();
/** True from the moment a cell fails until the next result is made. */
let hasFailed = false;

export function rememberResult(result: object, input: unknown): void {
  // A verdict is often taken out of its analysis, and kept by itself.
  const { verdict } = result as { verdict?: object };
  const own = [result, ...verdict ? [verdict] : []].map((part) => new WeakRef(part));
  usable.push(...own);
  lineages.set(result, [...lineages.get(input as object) ?? [], ...own]);
  hasFailed = false;
}

/** If `error` goes uncaught, every result is disabled except `input` and its ancestors. */
export function failCell(error: Error, input: unknown): void {
  if (error instanceof Skipped) return;
  const shown = error.stack;
  // The kernel reads `stack` only for an uncaught error. Logging must not trigger that getter.
  Reflect.defineProperty(error, Symbol.for("Deno.customInspect"), { value: () => shown });
  Reflect.defineProperty(error, "stack", {
    get() {
      const kept = lineages.get(input as object) ?? [];
      for (const result of usable) if (!kept.includes(result)) retire(result.deref() ?? {});
      usable = usable.filter((result) => kept.includes(result));
      hasFailed = true;
      return shown;
    },
  });
}

/** Empties a result in place, so that any use throws, whichever variable holds it. */
function retire(result: object): void {
  const refuse = (): never => {
    throw new Skipped("this needs a result from before a cell failed");
  };
  for (const key of Reflect.ownKeys(result)) Reflect.deleteProperty(result, key);
  Reflect.setPrototypeOf(result, new Proxy({}, { get: refuse, has: refuse }));
}

/** The kernel shows an error's stack and nothing else. Our own errors need no frames. */
export function stackInNotebook(error: Error, frames: unknown[]): string {
  if (error instanceof InputError || error instanceof RunError) {
    return `${error.name}: ${plainText(speltAsOptions(error.message))}`;
  }
  // On a first run, the failed cell's variable does not exist at all.
  if (hasFailed && error instanceof ReferenceError) {
    return new Skipped(`${error.message}, as a cell failed`).stack!;
  }
  return [error, ...frames].join("\n    at ");
}
