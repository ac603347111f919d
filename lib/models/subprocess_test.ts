import assert from "node:assert/strict";
import { InputError } from "../errors.ts";
import { CallFailed } from "../calls.ts";
import { untilEnded } from "../testing/programs.ts";
import { ProcessLost, Subprocess } from "./subprocess.ts";

const CHILD = `
  import process from "node:process";
  import { serve } from "${import.meta.resolve("../runtimes/serve.js")}";
  import { InputError } from "${import.meta.resolve("../errors.ts")}";
  serve(async ({ echo, wait, print, fail, exit, fork }) => {
    if (wait) await new Promise((resolve) => setTimeout(resolve, wait));
    if (print) process.stdout.write(print);
    if (fail) throw fail === "input" ? new InputError("bad cell") : fail;
    if (fork) {
      const args = ["eval", "setTimeout(() => {}, 30_000)"];
      return new Deno.Command(Deno.execPath(), { args, stdout: "inherit" }).spawn().pid;
    }
    if (exit) Deno.exit(exit);
    return echo;
  });`;

function start() {
  const printed = [];
  const source = `data:text/javascript,${encodeURIComponent(CHILD)}`;
  const child = new Subprocess(["--no-config", source], (line) => printed.push(line));
  return { child, printed, [Symbol.asyncDispose]: () => child.close() };
}

Deno.test("replies find their requests in any order", async () => {
  await using started = start();
  const requests = [{ echo: "slow", wait: 50 }, { echo: "quick" }, undefined];
  const replies = await Promise.all(requests.map((request) => started.child.request(request)));
  assert.deepEqual(replies, ["slow", "quick", null]);
});

Deno.test("replies far larger than a pipe arrive whole while the child prints", async () => {
  await using started = start();
  const texts = ["я", "河", "😀", "\u2028\u2029\r\n\0"].map((s) => s.repeat(200_000));
  const print = `${"x".repeat(300_000)}\n`;
  const replies = await Promise.all(texts.map((echo) => started.child.request({ echo, print })));
  assert.ok(replies.every((reply, index) => reply === texts[index]));
});

Deno.test("what the child prints is passed on, and never taken for a reply", async () => {
  await using started = start();
  const print = 'one\n{"id":0,"result":2}\nunfinished';
  assert.equal(await started.child.request({ echo: 1, print }), 1);
  await started.child.close();
  assert.deepEqual(started.printed, print.split("\n"));
});

Deno.test("errors keep their class, and the child goes on", async () => {
  await using started = start();
  await assert.rejects(started.child.request({ fail: "input" }), new InputError("bad cell"));
  await assert.rejects(started.child.request({ fail: "anything" }), new CallFailed("anything"));
  assert.equal(await started.child.request({ echo: 2 }), 2);
});

Deno.test("when the child ends, waiting and later requests fail", async () => {
  await using started = start();
  const waiting = assert.rejects(started.child.request({ wait: 60_000 }), ProcessLost);
  await assert.rejects(started.child.request({ exit: 7 }), /status 7/);
  await waiting;
  assert.equal(started.child.alive, false);
  await assert.rejects(started.child.request(), ProcessLost);
});

Deno.test("closing does not wait for the child's work", async () => {
  const { child } = start();
  const waiting = assert.rejects(child.request({ wait: 60_000 }), ProcessLost);
  await Promise.all([child.close(), child.close(), waiting]);
});

Deno.test("closing ends the processes that the child started", async () => {
  const { child } = start();
  const pid = await child.request({ fork: true });
  await child.close();
  await untilEnded([pid]);
});
