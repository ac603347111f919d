import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { history, prep, run, runAbTest } from "../mod.ts";
import { completion, fakeServer } from "../testing/server.ts";
import { boxAnswer, boxOptions, boxQueries, Workspace } from "../testing/workspace.ts";

const prompt = (start) => `${start} {context} {question}`;
const inSeries = (number) => `outputs/boxes-0000000${number}`;

/** A series on a server that samples by seed, and serves `series.model`. */
function newSeries(queries = 10) {
  const workspace = new Workspace();
  const server = fakeServer(({ prompt, body }) =>
    completion(`${boxAnswer(prompt)} #${body.seed}`, { model: series.model })
  );
  const series = {
    ...{ workspace, server, model: "m-1" },
    options: (out, v1, v2, changes = {}) => ({
      ...boxOptions(workspace, server, queries),
      ...{ out: workspace.path(out), promptV1: prompt(v1), promptV2: prompt(v2), ...changes },
    }),
    /** Runs a try, and gives the calls that it made. */
    async paidFor(...args) {
      server.requests.length = 0;
      await runAbTest(series.options(...args));
      return server.requests.length;
    },
    age(out, hours) {
      using database = new DatabaseSync(workspace.path(`${out}/journal.sqlite`));
      const at = new Date(Date.now() - hours * 3_600_000).toISOString();
      database.exec(`UPDATE calls SET at = '${at}', entry = json_set(entry, '$.at', '${at}')`);
    },
    tries: async (out) => (await history({ out: workspace.path(out) })).tries,
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      workspace[Symbol.dispose]();
    },
  };
  return series;
}

Deno.test("going back to a try in one --out replays its own answers, not a later model's", async () => {
  await using series = newSeries();
  await series.paidFor("out", "Guess.", "Edit 1.");
  const first = series.workspace.read("out/raw_results.csv");
  series.model = "m-2";
  assert.equal(await series.paidFor("out", "Guess.", "Edit 2."), 20);
  assert.equal(await series.paidFor("out", "Guess.", "Edit 1."), 0);
  assert.equal(series.workspace.read("out/raw_results.csv"), first);
});

for (const change of ["model", "day"]) {
  Deno.test(`a try that goes on with more queries on another ${change} reuses nothing for them`, async () => {
    await using series = newSeries(20);
    await series.paidFor(inSeries(1), "Guess.", "Edit 1.");
    await series.paidFor(inSeries(2), "Guess.", "Edit 2.", { queries: boxQueries(10) });
    if (change === "model") series.model = "m-2";
    else for (const number of [1, 2]) series.age(inSeries(number), 25);
    // Another model also makes the try's own first answers stale.
    const calls = change === "model" ? 40 : 20;
    assert.equal(await series.paidFor(inSeries(2), "Guess.", "Edit 2."), calls);
    assert.equal(await series.paidFor(inSeries(2), "Guess.", "Edit 2."), 0);
  });
}

Deno.test("a promoted prompt and its twin do not share a seed", async () => {
  await using series = newSeries();
  await series.paidFor("out", "Guess.", "Edit 1.");
  assert.equal(await series.paidFor("out", "Edit 1.", "Edit 1."), 10);
  assert.equal(new Set(series.workspace.read("out/raw_results.csv").match(/#\d+/g)).size, 20);
});

Deno.test("the plan counts the calls that are then made", async () => {
  await using series = newSeries(30);
  const tries = [
    ["Guess.", "Edit 1."],
    ["Guess.", "Edit 1."],
    ["Guess.", "Edit 2.", { rounds: 2 }],
    ["Edit 2.", "Edit 2.", { rounds: 3 }],
    ["Guess.", "Edit 3.", { design: "split" }],
    ["Guess.", "Edit 3.", { queries: boxQueries(257) }],
    ["Guess.", "Edit 4.", { seed: 1 }],
    ["Guess.", "Edit 5.", { metric: "latency_sec" }],
    ["Guess.", "Edit 5.", { metric: "latency_sec" }],
    ["Guess.", "Edit 5.", { fresh: true }],
  ];
  for (const tried of tries) {
    const [, calls] = /Calls +(\d+) answers/.exec(
      Deno.inspect(await prep(series.options("out", ...tried))),
    );
    assert.equal(Number(calls), await series.paidFor("out", ...tried), JSON.stringify(tried[2]));
  }
});

Deno.test("a file with no ids keeps them across its series when it gains a column", async () => {
  await using series = newSeries();
  const queries = boxQueries(10).map(({ id: _, ...query }) => query);
  await series.paidFor(inSeries(1), "Guess.", "Edit 1.", { queries });
  const noted = queries.map((query, n) => ({ ...query, note: `n${n}` }));
  assert.equal(await series.paidFor(inSeries(2), "Guess.", "Edit 2.", { queries: noted }), 10);
  const toned = noted.map((query) => ({ ...query, tone: "dry" }));
  assert.equal(await series.paidFor(inSeries(3), "Guess.", "Be {tone}.", { queries: toned }), 10);
});

Deno.test("an edit to a column that a prompt uses is a try, and a win on cost ends no count", async () => {
  await using series = newSeries(30);
  const inTone = (tone) => ({ queries: boxQueries(30).map((query) => ({ ...query, tone })) });
  await series.paidFor("out", "Guess.", "Be {tone}.", inTone("dry"));
  await series.paidFor("out", "Guess.", "Be {tone}.", inTone("warm"));
  await series.paidFor("out", "Guess.", "Read.", { metric: "correctness" });
  await series.paidFor("out", "Guess.", "Edit 1.");
  const tries = await series.tries("out");
  assert.equal(tries[2].winner, "v2");
  assert.deepEqual(tries.map(({ earlierTries }) => earlierTries), [0, 1, 2, 3]);
});

Deno.test("a try is charged its own calls, and not those of one that was never analysed", async () => {
  await using series = newSeries();
  await series.paidFor("out", "Guess.", "Edit 1.");
  await run(series.options("out", "Guess.", "Edit 2."));
  await series.paidFor("out", "Guess.", "Edit 3.");
  await series.paidFor("out", "Guess.", "Edit 1.");
  await series.paidFor("out", "Edit 1.", "Guess.");
  const [first, second] = await series.tries("out");
  assert.deepEqual([first.paid, second.paid], [0.00042, 0.00021]);
});
