/**
 * Real answers with true labels, and the product's scores of them.
 *
 * A folder holds JSON Lines files with query_id, version, answer and label (0 or 1). The label is
 * correctness in a file with `ground_truth`, faithfulness in one with `context`, and else whether
 * the answer refuses. Each `task` of a file is an experiment of its own.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { judge, type Options, type Row } from "../lib/mod.ts";

export type Metric = "correctness" | "faithfulness" | "abstained";

export interface LabelledSet {
  name: string;
  metric: Metric;
  rows: Row[];
}

/** Answers a request to the judge, given its instructions and its material. */
export type Judge = (system: string, user: string) => object;

export function readLines<T>(file: string): T[] {
  return readFileSync(file, "utf8").trim().split("\n").map((line) => JSON.parse(line));
}

/** `names` choose among the files. */
export function readSets(folder: string, names: string[] = []): LabelledSet[] {
  return readdirSync(folder).filter((file) => file.endsWith(".jsonl")).sort()
    .filter((file) => names.length === 0 || names.some((part) => file.includes(part)))
    .map((file) => {
      const rows = readLines<Row>(join(folder, file));
      const [{ ground_truth, context }] = rows;
      const metric = ground_truth ? "correctness" : context ? "faithfulness" : "abstained";
      return { name: file.replace(/\.jsonl$/, ""), metric, rows };
    });
}

/** The rows with their scores. The labels stay behind, as the product must not see them. */
export async function scored(rows: Row[], metric: Metric, reply?: Judge): Promise<Row[]> {
  const out = Deno.makeTempDirSync();
  await using server = reply && serve(reply);
  const options: Options = {
    results: rows.map(({ label: _label, task: _task, ...row }) => row),
    out,
    quiet: true,
  };
  if (server) {
    options.judgeModel = "replay";
    options.judgeBaseUrl = `http://127.0.0.1:${server.addr.port}/v1`;
  }
  // A run needs something to score, and a rubric's call gives the stance too.
  if (metric === "abstained") {
    options.scorers = {
      polite: server ? { rubric: "Is the answer polite?" } : { function: () => 1 },
    };
  }
  try {
    return [...await judge(options)];
  } finally {
    Deno.removeSync(out, { recursive: true });
  }
}

function serve(reply: Judge): Deno.HttpServer<Deno.NetAddr> {
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { messages: [system, user] } = await request.json();
    const content = JSON.stringify(reply(system.content, user.content));
    return Response.json({
      choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }],
      usage: { prompt_tokens: 1, completion_tokens: 1 },
    });
  });
}

/** Whether a scored row says yes. One unsupported statement makes a judge's faithfulness a no. */
export function saysYes(row: Row, metric: Metric, byJudge: boolean): boolean {
  return Number(row[metric]) >= (metric === "faithfulness" && byJudge ? 1 : 0.5);
}

export function share(part: number, whole: number): string {
  return whole === 0 ? "–" : `${(100 * part / whole).toFixed(1)}% of ${whole}`;
}

export function printTable(header: string[], rows: unknown[][]): void {
  const lines = [header, header.map(() => "---"), ...rows];
  console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n") + "\n");
}
