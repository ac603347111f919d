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
/** For each result: itself, and those that it was made from. */
const lineages = new WeakMap<object, Results>();
/** From a cell's failure until the next result. */
let hasFailed = false;

export function rememberResult(result: object, input: unknown): void {
  // A verdict is often taken out of its analysis, and kept by itself.
  const { verdict } = result as { verdict?: object };
  const own = [result, ...verdict ? [verdict] : []].map((part) => new WeakRef(part));
  usable.push(...own);
  lineages.set(result, [...lineages.get(input as object) ?? [], ...own]);
  hasFailed = false;
}

/** If `error` ends its cell, only what the failed call started from stays usable. */
export function failCell(error: Error, input: unknown): void {
  if (error instanceof Skipped) return;
  const shown = error.stack;
  // The kernel reads the stack of an error that nothing caught. One that is logged is no such error.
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

/** Empties it in place, so that whichever variable holds it, any use throws. */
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
