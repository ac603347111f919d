/**
 * Shows how throughput grows with workers that each have a key and a rate limit of their own.
 * Usage: deno run -A bench/workers.ts [WORKERS...]   (valkey-server or redis-server on PATH)
 */
import { setTimeout as sleep } from "node:timers/promises";
import { startValkey } from "../lib/testing/valkey.ts";
import { run } from "../lib/mod.ts";
import { fakeServer } from "../lib/testing/server.ts";
import { boxAnswer, boxOptions, exitOf, Workspace } from "../lib/testing/workspace.ts";

const REQUESTS_PER_MINUTE = 1200;
const LATENCY_MS = 100;
const CALLS_A_WORKER = 160;

/** Calls a second, from the first call's arrival to the run's end. With no workers, no queue. */
async function measure(workers: number): Promise<number> {
  await using valkey = await startValkey();
  using workspace = new Workspace();
  const keys = new Set<string | null>();
  let start = 0;
  await using server = fakeServer(async ({ prompt, headers }) => {
    start ||= performance.now();
    keys.add(headers.get("authorization"));
    await sleep(LATENCY_MS);
    return boxAnswer(prompt);
  });
  const flags = ["--queue", valkey.url, "--base-url", server.url];
  const processes = Array.from({ length: workers }, (_, index) =>
    workspace.spawn(
      ["worker", ...flags, "--requests-per-minute", `${REQUESTS_PER_MINUTE}`],
      { OPENAI_API_KEY: `key-${index}` },
    ));
  try {
    // A worker's first line says that it is ready.
    for (const { stderr } of processes) {
      const reader = stderr.getReader();
      await reader.read();
      reader.releaseLock();
    }
    const rows = await run({
      ...boxOptions(workspace, server, Math.max(1, workers) * CALLS_A_WORKER / 2),
      ...workers > 0 ? { queue: valkey.url } : { requestsPerMinute: REQUESTS_PER_MINUTE },
    });
    if (rows.length !== server.requests.length || keys.size !== Math.max(1, workers)) {
      throw new Error("A call was lost or doubled, or a worker took none.");
    }
    return rows.length / (performance.now() - start) * 1000;
  } finally {
    for (const process of processes) process.kill("SIGTERM");
    await Promise.all(processes.map(exitOf));
  }
}

const alone = await measure(0);
console.log(`no queue: ${alone.toFixed(1)} calls/s`);
for (const workers of Deno.args.length > 0 ? Deno.args.map(Number) : [1, 2, 4, 8]) {
  const rate = await measure(workers);
  console.log(`${workers} workers: ${rate.toFixed(1)} calls/s, ${(rate / alone).toFixed(2)} times`);
}
