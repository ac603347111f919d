/** A scratch folder in which tests use promptab as its users do. */
import { dirname, join } from "node:path";
import { PACKAGE_ROOT } from "../experiment/folders.ts";
import type { Options } from "../experiment/experiment.ts";

export interface Exit {
  code: number;
  stdout: string;
  stderr: string;
}

/** The developer's own key and server must never reach a test. */
const CLEAN_ENVIRONMENT = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "", NO_COLOR: "1" };
for (const [name, value] of Object.entries(CLEAN_ENVIRONMENT)) Deno.env.set(name, value);

export class Workspace {
  readonly folder: string = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "promptab-" }));

  /** Values that are not text are written as JSON, which is YAML too. */
  constructor(files: Record<string, unknown> = {}) {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: unknown): void {
    Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
    Deno.writeTextFileSync(
      this.path(name),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  }

  read(name: string): string {
    return Deno.readTextFileSync(this.path(name));
  }

  /** Starts the command line here. */
  spawn(args: string[], env: Record<string, string> = {}): Deno.ChildProcess {
    return new Deno.Command(Deno.execPath(), {
      args: ["run", "-A", "--quiet", join(PACKAGE_ROOT, "lib", "cli.ts"), ...args],
      cwd: this.folder,
      env,
      stdin: "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  ab(args: string[], env: Record<string, string> = {}): Promise<Exit> {
    return exitOf(this.spawn(args, env));
  }

  [Symbol.dispose](): void {
    Deno.removeSync(this.folder, { recursive: true });
  }
}

export async function exitOf(process: Deno.ChildProcess): Promise<Exit> {
  const { code, stdout, stderr } = await process.output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Model-written queries: box `n` holds `n + 100` nails. */
export function boxQueries(count: number): Record<string, string>[] {
  return Array.from({ length: count }, (_, n) => ({
    id: `q${n}`,
    question: `How many nails are in box ${n}?`,
    context: `Box ${n} holds ${n + 100} nails.`,
    ground_truth: `${n + 100}`,
  }));
}

export const BOX_PROMPTS = {
  promptV1: "Guess. {context} {question}",
  promptV2: "Read. {context} {question}",
};

/** An answer to one of `boxQueries`: right under the second prompt, and mostly wrong under the first. */
export function boxAnswer(prompt: string): string {
  const box = Number(/box (\d+)\?/.exec(prompt)![1]);
  const isRight = prompt.startsWith("Read.") || box % 4 === 0;
  return isRight ? `Box ${box} holds ${box + 100} nails.` : "Perhaps seven brass screws.";
}

/** The library's options for `count` box queries against a server, judged with no model. */
export function boxOptions(workspace: Workspace, server: { url: string }, count: number): Options {
  return {
    ...BOX_PROMPTS,
    queries: boxQueries(count),
    model: "gpt-4o-mini",
    baseUrl: server.url,
    judge: "lexical",
    rounds: 1,
    out: workspace.path("out"),
    quiet: true,
  };
}
