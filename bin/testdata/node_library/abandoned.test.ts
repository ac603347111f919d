/** It times out on purpose, with no signal, while an app in a file is stuck. */
import { existsSync, writeFileSync } from "node:fs";
import { runAbTest } from "promptab";
import { beforeAll, test, vi } from "vitest";

let running: Promise<unknown>;

beforeAll(async () => {
  writeFileSync(
    "stuck.js",
    `import { writeFileSync } from "node:fs";
    export default () => {
      writeFileSync("pids", [process.pid, process.ppid].join());
      while (true);
    };`,
  );
  const version = { function: "stuck.js" };
  running = runAbTest({
    queries: [{ question: "Why?", ground_truth: "1" }],
    versions: { a: version, b: version },
    quiet: true,
  });
  await vi.waitUntil(() => existsSync("pids"), 60_000);
}, 60_000);

test("times out", { timeout: 50 }, () => running);
