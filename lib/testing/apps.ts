/** Experiments on users' apps, for tests. */
import type { Options } from "../experiment/experiment.ts";
import { run } from "../mod.ts";
import type { Row } from "../records.ts";
import { boxQueries, type Workspace } from "./workspace.ts";

type App = NonNullable<Options["versions"]>[string];

/** `app` against a function that always says the same, on `count` box queries. */
export function appOptions(workspace: Workspace, app: App, count = 2): Options {
  return {
    queries: boxQueries(count),
    versions: { app, fixed: { function: () => "Seven.", revision: "1" } },
    rounds: 1,
    judge: "lexical",
    out: workspace.path("out"),
    quiet: true,
  };
}

export function ofApp(rows: Row[]): Row[] {
  return rows.filter((row) => row.version === "app");
}

/** The rows of a function in the workspace, such as `app.py:answer`. */
export async function rowsOf(
  workspace: Workspace,
  target: string,
  { count, own, ...options }: Options & { count?: number; own?: object } = {},
): Promise<Row[]> {
  const app = { function: workspace.path(target), ...own };
  return ofApp(await run({ ...appOptions(workspace, app, count), ...options }));
}

/** It throws if the first call failed. */
export async function firstAnswer(...args: Parameters<typeof rowsOf>): Promise<unknown> {
  const [{ answer, error }] = await rowsOf(...args);
  if (error) throw new Error(error);
  return answer;
}
