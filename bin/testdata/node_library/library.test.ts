/** The Node library as a user's vitest runs it. bin/node_library_test.ts installs it. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import {
  analyze,
  assertGate,
  assignVersion,
  decide,
  InputError,
  type Options,
  runAbTest,
  RunError,
} from "promptab";
import { afterEach, expect, test, vi } from "vitest";

vi.setConfig({ testTimeout: 60_000 });

const queries = Array.from({ length: 24 }, (_, n) => ({ question: `Twice ${n}?`, n }));
const common = { queries, rounds: 1, quiet: true, judge: "lexical" } as const;

const engines = (): string[] =>
  execFileSync("ps", ["-A", "-o", "ppid=,args="], { encoding: "utf8" }).split("\n")
    .filter((line) => parseInt(line) === process.pid && line.includes("engine.ts"));
afterEach(() => expect.poll(engines).toEqual([]));

test("closures and mocks are versions and scorers", async () => {
  const doubled = vi.fn((n: number) => `${2 * n}\u2028я`);
  const result = await runAbTest({
    ...common,
    versions: {
      guess: ({ n }) => n === 3 ? Promise.reject(new Error("no idea")) : "7",
      work: {
        function: ({ n }, { model }) => ({ answer: Promise.resolve(doubled(n)), model: `${model}` }),
        model: "abacus",
      },
    },
    scorers: { right: ({ answer, n }) => answer === `${2 * n}\u2028я` },
    metric: "right",
    require: "win",
    out: "closures",
  });
  assertGate(result);
  expect([result.verdict.winner, result.verdict.versions["work"]?.mean]).toEqual(["work", 1]);
  expect(result.summary).toMatch(/abacus/);
  expect(doubled).toHaveBeenCalledTimes(24);
  expect(readFileSync("closures/raw_results.csv", "utf8")).toMatch("the function threw: no idea");

  const again = await analyze({ out: "closures" });
  expect(again.verdict.winner).toBe("work");
  expect(() => assertGate(again)).toThrow(/There is no gate/);
});

test("a closure with a revision is replayed", async () => {
  const answer = vi.fn(() => "7");
  const version = { function: answer, revision: "1" };
  const versions = { a: version, b: version };
  for (const _ of [1, 2]) await runAbTest({ ...common, versions, scorers: { one: () => 1 } });
  expect(answer).toHaveBeenCalledTimes(48);
});

test("a run that the budget stops passes no gate", async () => {
  const version = { function: () => ({ answer: "7", cost: 0.01 }), maxCost: 0.01 };
  const result = await runAbTest({
    ...common,
    versions: { a: version, b: version },
    scorers: { one: () => 1 },
    budget: 0.4,
    require: "not-worse",
  });
  expect(() => assertGate(result)).toThrow(/budget/);
});

test("errors keep their classes", async () => {
  // @ts-expect-error: The types know the options too.
  const misspelt: Options = { querysFile: "tickets.csv" };
  await expect(runAbTest(misspelt)).rejects.toThrow(InputError);
  const broken = (): string => {
    throw new InputError("the app's own");
  };
  const versions = { a: broken, b: broken };
  await expect(runAbTest({ ...common, versions, scorers: { one: () => 1 } })).rejects
    .toThrow(RunError);
  expect(() => decide([], { metric: "score" })).toThrow(InputError);
  expect(() => assignVersion("1", { weights: [1, -1] })).toThrow(InputError);
});

test("decide and assignVersion answer at once", () => {
  const rows = queries.flatMap(({ n }) =>
    ["v1", "v2"].map((version, score) => ({ query_id: `${n}`, version, score }))
  );
  expect(decide(rows, { metric: "score" }).winner).toBe("v2");
  // The MD5 of "a" ends in 1, and that of "q" in d; that of "e" ends in 2.
  expect(["a", "q", "e"].map((id) => assignVersion(id))).toEqual(["v2", "v2", "v1"]);
});

test("a signal ends the run and its engine", async () => {
  const stop = new AbortController();
  let whileRunning: string[] = [];
  function hang(): Promise<string> {
    if (!stop.signal.aborted) whileRunning = engines();
    stop.abort(new Error("timed out"));
    return new Promise(() => {});
  }
  const versions = { a: hang, b: hang };
  await expect(runAbTest({ ...common, versions, scorers: { one: () => 1 }, signal: stop.signal }))
    .rejects.toThrow("timed out");
  expect(whileRunning).toHaveLength(1);
});
