import assert from "node:assert/strict";
import { fakeServer } from "../../testing/server.ts";
import { boxAnswer, boxQueries, exitOf, Workspace } from "../../testing/workspace.ts";

/** Of every 20 boxes, how many each version gets right. */
const SKILL = { old: 10, poor: 2, same: 10, good: 12, best: 13 };

Deno.test("a race that is killed again and again ends with the verdict of one that was not", async () => {
  let [calls, killAt, process] = [0, Infinity];
  await using server = fakeServer(({ prompt }) => {
    if (++calls === killAt) process.kill("SIGKILL");
    const [, version, box] = /^(\w+)\..*box (\d+)\?/s.exec(prompt);
    return boxAnswer(box % 20 < SKILL[version] ? `Read. ${prompt}` : "box 1?");
  });
  const versions = Object.fromEntries(
    Object.keys(SKILL).map((name) => [name, { prompt: `${name}. {context} {question}` }]),
  );
  async function race(kills) {
    using workspace = new Workspace();
    workspace.write("q.json", boxQueries(200));
    workspace.write("s.yaml", {
      ...{ versions, queriesFile: "q.json", model: "gpt-4o-mini", baseUrl: server.url },
      ...{
        judge: "lexical",
        metric: "correctness",
        match: "keywords",
        rounds: 1,
        earlyStop: true,
        concurrency: 4,
      },
    });
    const args = ["s.yaml", "--out", "out", "--json"];
    calls = 0;
    for (killAt of kills) {
      process = workspace.spawn(args);
      assert.equal((await exitOf(process)).code, 137);
    }
    killAt = Infinity;
    const { winner, look, ranking, comparisons, tries } = JSON.parse(
      (await workspace.ab(args)).stdout,
    );
    const intervals = comparisons.map(({ interval }) => interval);
    return [{ winner, look, ranking, intervals, tries }, calls];
  }

  const [whole, paid] = await race([]);
  assert.deepEqual([whole.winner, whole.look.dropped.poor], ["best", 1]);
  // Before the first look, just after a challenger has left, and at the very end.
  const [resumed, paidInAll] = await race([60, 110, paid - 5]);
  assert.deepEqual(resumed, whole);
  assert(paidInAll <= paid + 3 * 4);
});
