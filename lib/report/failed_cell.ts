/**
 * After a cell has failed, Deno's kernel runs the queued ones all the same, and a variable that the
 * cell was to replace keeps its old value. So the old results themselves refuse to be used.
 */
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
const usualStacks = Reflect.get(Error, "prepareStackTrace");

export function rememberResult(result: object, input: unknown): void {
  // A verdict is often taken out of its analysis, and kept by itself.
  const { verdict } = result as { verdict?: object };
  const own = [result, ...verdict ? [verdict] : []].map((part) => new WeakRef(part));
  usable.push(...own);
  lineages.set(result, [...lineages.get(input as object) ?? [], ...own]);
  Reflect.set(Error, "prepareStackTrace", usualStacks);
}

/** If `error` ends its cell, only what the failed call started from stays usable. */
export function failCell(error: Error, input: unknown, hidesStack: boolean): void {
  if (error instanceof Skipped) return;
  const shown = hidesStack ? plainText(String(error)) : error.stack;
  // The kernel reads the stack of an error that nothing caught. One that is logged is no such error.
  Reflect.defineProperty(error, Symbol.for("Deno.customInspect"), { value: () => shown });
  Reflect.defineProperty(error, "stack", {
    get() {
      const kept = lineages.get(input as object) ?? [];
      for (const result of usable) if (!kept.includes(result)) retire(result.deref() ?? {});
      usable = usable.filter((result) => kept.includes(result));
      Reflect.set(Error, "prepareStackTrace", stackAfterFailure);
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

/** On a first run, the failed cell's variable does not exist at all. */
function stackAfterFailure(error: Error, frames: unknown[]): string {
  if (error instanceof ReferenceError) {
    return new Skipped(`${error.message}, as a cell failed`).stack!;
  }
  return [error, ...frames].join("\n    at ");
}
