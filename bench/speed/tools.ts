/** How each tool is given the job. `cwd` is its own folder, with `job.json` and `queries.jsonl`. */
import { existsSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import manifest from "../../deno.json" with { type: "json" };
import { PACKAGE_ROOT } from "../../lib/experiment/folders.ts";
import { type BenchQuery, jsonLines } from "./data.ts";
import { homeOf } from "./install.ts";
import { assertIsolated } from "./isolation.ts";
import { type Job, MAX_TOKENS, MODEL, PROMPTS } from "./job.ts";
import { type Command, lastOutput } from "./measure.ts";

export interface Tool {
  name: string;
  command(cwd: string, args: string[]): Command;
  /** Writes the tool's own files, and gives its arguments. */
  prepare(cwd: string, job: Job, queries: BenchQuery[], cached: boolean): string[];
  /** How many answers its last run scored. */
  scored(cwd: string): number;
}

function countIn(database: string, rows: string): number {
  using store = new DatabaseSync(database);
  return Number(store.prepare(`SELECT count(*) AS n FROM ${rows}`).get()!.n);
}

export function verdictIn(cwd: string) {
  return JSON.parse(Deno.readTextFileSync(join(cwd, "out", "verdict.json")));
}

export const promptab: Tool = {
  name: "promptab",
  command(cwd, args) {
    const task = manifest.tasks.ab.split(" ").slice(1)
      .map((word) => existsSync(join(PACKAGE_ROOT, word)) ? join(PACKAGE_ROOT, word) : word);
    return { argv: [Deno.execPath(), ...task, ...args], cwd };
  },
  prepare: (_, { url, concurrency, judged }) => [
    ...["--queries-file", "queries.jsonl", "--prompt-v1", PROMPTS[0], "--prompt-v2", PROMPTS[1]],
    ...["--model", MODEL, "--base-url", url, "--concurrency", `${concurrency}`, "--rounds", "1"],
    ...["--judge", judged ? "llm" : "reference", "--match", "offline", "--out", "out"],
  ],
  scored(cwd) {
    const { v1, v2 } = verdictIn(cwd).versions;
    return v1.answers - v1.unscored + v2.answers - v2.unscored;
  },
};

export const bareLoop: Tool = {
  name: "bare loop",
  command: (cwd) => ({
    argv: [Deno.execPath(), "run", "-A", join(import.meta.dirname!, "bare_loop.ts")],
    cwd,
  }),
  prepare: () => [],
  scored: (cwd) => parseInt(lastOutput(cwd)),
};

function peerProgram(peer: "promptfoo" | "evalite"): string {
  assertIsolated();
  return join(homeOf(peer), "node_modules", ".bin", peer);
}

export const promptfoo: Tool = {
  name: "promptfoo",
  command: (cwd, args) => ({
    argv: [peerProgram("promptfoo"), ...args],
    cwd,
    env: {
      PROMPTFOO_CONFIG_DIR: join(cwd, "store"),
      PROMPTFOO_CACHE_PATH: join(cwd, "store", "cache"),
      PROMPTFOO_DISABLE_TELEMETRY: "1",
      PROMPTFOO_DISABLE_UPDATE: "1",
    },
    // 100 says that some answers were wrong.
    statuses: [0, 100],
  }),
  prepare(cwd, { url, concurrency }, queries, cached) {
    const config = { apiBaseUrl: url, temperature: 0, max_tokens: MAX_TOKENS };
    const settings = {
      prompts: PROMPTS,
      providers: [{ id: `openai:chat:${MODEL}`, config }],
      defaultTest: { assert: [{ type: "icontains", value: "{{ground_truth}}" }] },
      tests: "file://tests.jsonl",
    };
    writeFileSync(join(cwd, "promptfooconfig.json"), JSON.stringify(settings));
    writeFileSync(join(cwd, "tests.jsonl"), jsonLines(queries.map((vars) => ({ vars }))));
    // It is spared printing every answer, which promptab does not do either.
    const quiet = ["--no-table", "--no-progress-bar"];
    return ["eval", "-j", `${concurrency}`, ...quiet, ...cached ? [] : ["--no-cache"]];
  },
  // A long run may end without its summary. Reason 2 is an error, as against a wrong answer.
  scored: (cwd) =>
    countIn(
      join(cwd, "store", "promptfoo.db"),
      "eval_results WHERE failure_reason != 2 AND " +
        "eval_id = (SELECT id FROM evals ORDER BY created_at DESC LIMIT 1)",
    ),
};

/** evalite rereads an eval's results after each one, so many small evals are far faster than one. */
const EVAL_SIZE = 64;

const evalFile = (url: string) => `
import { readFileSync } from "node:fs";
import { evalite } from "evalite";
import OpenAI from "openai";

const client = new OpenAI({ baseURL: "${url}", maxRetries: 0 });
const data = readFileSync("queries.jsonl", "utf8").trimEnd().split("\\n")
  .map((line) => JSON.parse(line)).map((input) => ({ input, expected: input.ground_truth }));
const variants = ${JSON.stringify(PROMPTS.map((input, at) => ({ name: `v${at + 1}`, input })))};

for (let at = 0; at < data.length; at += ${EVAL_SIZE}) evalite.each(variants)("bench " + at, {
  data: data.slice(at, at + ${EVAL_SIZE}),
  async task(query, prompt) {
    const content = prompt.replace(/{{(\\w+)}}/g, (_, column) => query[column]);
    const { choices } = await client.chat.completions.create({
      model: "${MODEL}",
      temperature: 0,
      max_tokens: ${MAX_TOKENS},
      messages: [{ role: "user", content }],
    });
    return choices[0].message.content;
  },
  scorers: [{
    name: "contains",
    scorer: ({ output, expected }) => Number(output.toLowerCase().includes(expected.toLowerCase())),
  }],
});
`;

export const evalite: Tool = {
  name: "evalite",
  command: (cwd, args) => ({ argv: [peerProgram("evalite"), ...args], cwd }),
  prepare(cwd, { url, concurrency }) {
    // Its store goes under node_modules, so that folder is new and only the packages are linked.
    Deno.mkdirSync(join(cwd, "node_modules"));
    for (const name of ["evalite", "vitest", "openai"]) {
      symlinkSync(join(homeOf("evalite"), "node_modules", name), join(cwd, "node_modules", name));
    }
    const config = `export default { maxConcurrency: ${concurrency}, hideTable: true };`;
    writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
    writeFileSync(join(cwd, "evalite.config.ts"), config);
    writeFileSync(join(cwd, "bench.eval.ts"), evalFile(url));
    return ["run"];
  },
  scored: (cwd) => countIn(join(cwd, "node_modules", ".evalite", "cache.sqlite"), "scores"),
};
