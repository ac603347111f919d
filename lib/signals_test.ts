import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { findProgram, needs } from "./testing/programs.ts";
import { fakeServer } from "./testing/server.ts";
import { boxQueries, Workspace } from "./testing/workspace.ts";

const NODE = findProgram("node");
const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const DIRECT = [Deno.execPath(), "run", "-A", "--quiet", beside("cli.ts")];
const LAUNCHED = [NODE, beside("../bin/promptab.js")];

/** A run, in a process group of its own, whose prompt and function each wait on one held call. */
async function heldRun([program, ...args]) {
  const [arrived, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const server = fakeServer(async () => {
    if (server.requests.length === 2) arrived.resolve();
    await released.promise;
    return "Nails.";
  });
  const workspace = new Workspace({
    "app.ts": `export default async () => {
      const body = JSON.stringify({ messages: [{ content: "?" }] });
      return await (await fetch("${server.url}", { method: "POST", body })).text();
    };`,
    "ab.yaml": {
      ...{ queries: boxQueries(1), "base-url": server.url, judge: "lexical", rounds: 1 },
      versions: { asked: { prompt: "{question}" }, app: { function: "./app.ts" } },
    },
  });
  const flags = ["run", "ab.yaml", "--out", "out"];
  const child = spawn(program, [...args, ...flags], { cwd: workspace.folder, detached: true });
  const told = Promise.withResolvers();
  let stderr = "";
  child.stderr.on("data", (text) => /Waiting for the calls/.test(stderr += text) && told.resolve());
  const exit = once(child, "close").then(([code]) => ({ code, stderr }));
  await Promise.race([arrived.promise, exit]);
  return {
    exit,
    release: released.resolve,
    signalGroup: (name) => (process.kill(-child.pid, name), Promise.race([told.promise, exit])),
    callsAfterRerun: async () => (await workspace.ab(flags), server.requests.length),
    async [Symbol.asyncDispose]() {
      released.resolve();
      await exit;
      await server[Symbol.asyncDispose]();
      workspace[Symbol.dispose]();
    },
  };
}

for (
  const [name, how, command, heldMs] of [
    ["SIGTERM", "", DIRECT, 5500],
    ["SIGINT", " that the launcher passes on too", LAUNCHED, 500],
  ]
) {
  Deno.test(`${name}${how} waits for the calls under way`, needs(command[0]), async () => {
    await using run = await heldRun(command);
    await run.signalGroup(name);
    await sleep(heldMs);
    run.release();
    const { code, stderr } = await run.exit;
    assert.match(stderr, /Waiting for the calls[^]*Interrupted/);
    assert.deepEqual([code, await run.callsAfterRerun()], [1, 2]);
  });
}

Deno.test("a second signal stops the waiting", async () => {
  await using run = await heldRun(DIRECT);
  await run.signalGroup("SIGINT");
  await sleep(1000);
  await run.signalGroup("SIGTERM");
  assert.equal((await run.exit).code, 1);
});
