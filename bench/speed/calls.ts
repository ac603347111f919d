/** The sections in which the tools call the server, and `--help`. */
import { join } from "node:path";
import { RunError } from "../../lib/errors.ts";
import { readResults } from "../../lib/experiment/results.ts";
import { jsonLines, makeQueries } from "./data.ts";
import { type Job, PROMPTS } from "./job.ts";
import { type Bench, lastOutput, measure, type Measured, timeOnce } from "./measure.ts";
import type { Counts } from "./server.ts";
import { figure, printSection, target } from "./tables.ts";
import { bareLoop, evalite, promptab, promptfoo, type Tool } from "./tools.ts";

const CONCURRENCY = 64;

interface Work extends Partial<Omit<Job, "url">> {
  calls: number;
  delayMs?: number;
  /** Times a second run, which must make no call. */
  rerun?: boolean;
}

type CallTiming = Measured & { counts: Counts; cwd: string };

/** Times a tool from an empty folder, and fails unless it made and scored exactly the job's calls. */
async function timeTool(bench: Bench, tool: Tool, work: Work): Promise<CallTiming> {
  const { server, folder, runs } = bench;
  const { calls, concurrency = CONCURRENCY, judged = false, delayMs, rerun = false } = work;
  const job: Job = { url: server.url, calls, concurrency, judged };
  const queries = makeQueries(calls / PROMPTS.length);
  const cwd = join(folder, tool.name);

  function prepare(): string[] {
    Deno.mkdirSync(cwd, { recursive: true });
    Deno.removeSync(cwd, { recursive: true });
    Deno.mkdirSync(cwd);
    Deno.writeTextFileSync(join(cwd, "job.json"), JSON.stringify(job));
    Deno.writeTextFileSync(join(cwd, "queries.jsonl"), jsonLines(queries));
    return tool.prepare(cwd, job, queries, rerun);
  }

  async function run(args: string[], expected: number) {
    await server.reset(delayMs);
    const timing = await timeOnce(tool.command(cwd, args));
    const counts = await server.reset();
    const checks = [
      ["calls for answers", counts.answers, expected],
      ["calls to the judge", counts.judgements, judged ? expected : 0],
      ["scored answers", tool.scored(cwd), calls],
      ["calls at once", counts.mostAtOnce, Math.min(counts.mostAtOnce, concurrency)],
    ];
    for (const [what, seen, wanted] of checks) {
      if (seen === wanted) continue;
      throw new RunError(`${tool.name} had ${seen} ${what}, not ${wanted}:\n${lastOutput(cwd)}`);
    }
    return { ...timing, counts, cwd };
  }

  if (!rerun) return await measure(tool.name, runs, () => run(prepare(), calls));
  console.error("Filling the store of %s", tool.name);
  const args = prepare();
  await run(args, calls);
  return await measure(tool.name, runs, () => run(args, 0));
}

async function timeEach(bench: Bench, tools: Tool[], work: Work): Promise<CallTiming[]> {
  const timings = [];
  for (const tool of tools) timings.push(await timeTool(bench, tool, work));
  return timings;
}

function peers({ withPeers }: Bench, ...tools: Tool[]): Tool[] {
  return withPeers ? tools : [];
}

function scaled({ scale }: Bench, calls: number): number {
  return PROMPTS.length * Math.ceil(calls * scale / PROMPTS.length);
}

function fasterThan({ name }: Tool, timings: Measured[], times: number): string[] {
  const peer = timings.find((timing) => timing.name === name);
  const ratio = peer && peer.seconds / timings[0].seconds;
  return target(`${name}'s time over promptab's`, ratio, "at least", times);
}

function nearBareLoop([ours, bare]: Measured[], times: number): string[] {
  return target(
    "promptab's time over the bare loop's",
    ours.seconds / bare.seconds,
    "at most",
    times,
  );
}

export async function instant(bench: Bench): Promise<void> {
  const calls = scaled(bench, 10_000);
  const tools = [promptab, bareLoop, ...peers(bench, promptfoo, evalite)];
  const timings = await timeEach(bench, tools, { calls });
  printSection(`${figure(calls)} calls, instant server, ${CONCURRENCY} at once`, timings, [
    fasterThan(promptfoo, timings, 25),
    fasterThan(evalite, timings, 3),
    nearBareLoop(timings, 1.75),
    target("promptab's memory", timings[0].megabytes, "at most", 300, " MB"),
  ]);
}

async function latencyTarget({ cwd, counts }: CallTiming): Promise<string[]> {
  let recorded = 0;
  const add = ({ latency_sec }: { latency_sec?: number | null }) => recorded += latency_sec ?? NaN;
  await readResults(join(cwd, "out", "raw_results.csv"), {}, add);
  const [ours, servers] = [recorded, counts.answerSeconds]
    .map((seconds) => figure(1000 * seconds / counts.answers));
  const error = 100 * Math.abs(recorded / counts.answerSeconds - 1);
  const what = `Error of the mean latency: ${ours} ms recorded, ${servers} ms at the server`;
  return target(what, error, "at most", 10, "%");
}

export async function latency(bench: Bench): Promise<void> {
  const work = { calls: scaled(bench, 10_000), concurrency: 256, delayMs: 200 };
  // The delay sets these times, so they hardly vary.
  const once = { ...bench, runs: 1 };
  for (const judged of [false, true]) {
    const timings = await timeEach(once, [promptab, bareLoop], { ...work, judged });
    const early = 100 * timings[0].counts.answersBeforeJudging / work.calls;
    const title = `${figure(work.calls)} calls at ${work.delayMs} ms, ${work.concurrency} at once`;
    printSection(judged ? `${title}, and as many to the llm judge` : title, timings, [
      nearBareLoop(timings, 1.25),
      await latencyTarget(timings[0]),
      ...judged ? [target("Answers given before judging began", early, "at most", 50, "%")] : [],
    ]);
  }
}

export async function small(bench: Bench): Promise<void> {
  const tools = [promptab, bareLoop, ...peers(bench, promptfoo, evalite)];
  const timings = await timeEach(bench, tools, { calls: 100 });
  printSection("100 calls, instant server", timings, [fasterThan(promptfoo, timings, 4)]);
}

export async function rerun(bench: Bench): Promise<void> {
  const calls = scaled(bench, 10_000);
  const tools = [promptab, ...peers(bench, promptfoo)];
  const timings = await timeEach(bench, tools, { calls, rerun: true });
  const title = `A rerun of ${figure(calls)} calls, from the journal or the cache`;
  printSection(title, timings, [fasterThan(promptfoo, timings, 10)]);
}

export async function help(bench: Bench): Promise<void> {
  const timings = [];
  for (const { name, command } of [promptab, ...peers(bench, promptfoo, evalite)]) {
    timings.push(
      await measure(name, bench.runs, () => timeOnce(command(bench.folder, ["--help"]))),
    );
  }
  printSection("`--help`", timings, [fasterThan(promptfoo, timings, 10)]);
}

export async function large(bench: Bench): Promise<void> {
  const timings = [];
  for (const calls of [scaled(bench, 10_000), scaled(bench, 100_000)]) {
    const timing = await timeTool(bench, promptab, { calls });
    timings.push({ ...timing, name: `promptab, ${figure(calls)} calls` });
  }
  const [few, many] = timings;
  printSection("Ten times the calls, instant server", timings, [
    target("Growth in time", many.seconds / few.seconds, "at most", 11),
    target("Growth in memory", many.megabytes / few.megabytes, "at most", 2),
  ]);
}
