/** Runs one call of the Node library on Deno, and calls back to Node to run the user's closures. */
import process from "node:process";
import { setImmediate } from "node:timers";
import { Timed } from "../models/app/user_code.ts";
import { Requests } from "../models/subprocess.ts";
import { gateFailure } from "../report/assert_gate.ts";
import { readLines, responseTo } from "../runtimes/serve.js";
import type { Analysis } from "../stages/analyze/analyze.ts";
import { decide } from "../stages/analyze/decide.ts";
import { analyze, runAbTest } from "../stages/library.ts";
import type { Result } from "./index.d.ts";

/** What index.js sends in the place of a function. */
interface Closure {
  index: number;
  source: string;
  takesSettings: boolean;
}

const FUNCTIONS: Record<string, (...args: never[]) => unknown> = {
  runAbTest: async (input, changes) => resultOf(await runAbTest(input, changes)),
  analyze: async (input, changes) => resultOf(await analyze(input, changes)),
  decide,
};

const requests = new Requests(send);
let unsent = "";

/** The messages of one turn go out together, as each write wakes the other process. */
function send(message: string): void {
  if (!unsent) setImmediate(flush);
  unsent += `${message}\n`;
}

function flush(then?: () => void): void {
  process.stdout.write(unsent, then);
  unsent = "";
}

function resultOf(analysis: Analysis): Result {
  const { verdict, out, incomplete } = analysis;
  const summary = Deno.inspect(analysis);
  return { verdict, out, incomplete, summary, gateFailure: gateFailure(analysis) };
}

/** A proxy for a closure on Node. It copies the source and arity, which identify a function. */
function standIn({ index, source, takesSettings }: Closure): unknown {
  async function call(input: unknown, settings?: unknown): Promise<Timed> {
    const { value, seconds } = await requests.make<Timed>({ index, input, settings });
    return new Timed(value, seconds);
  }
  const code = takesSettings ? call : (input: unknown) => call(input);
  return Object.assign(code, { toString: () => source });
}

async function carryOut(line: string): Promise<void> {
  const { name, args } = JSON.parse(
    line,
    (_, value) => value?.__closure ? standIn(value.__closure) : value,
  );
  send(await responseTo({ id: 0, request: args }, (given: never[]) => FUNCTIONS[name](...given)));
}

let isFirst = true;
await readLines(process.stdin, (line) => {
  if (!isFirst) return requests.settle(line);
  isFirst = false;
  carryOut(line);
});
// Standard input has closed, so exit, but first flush pending output such as a verdict.
setImmediate(flush, () => Deno.exit());
