/** A copy of the project with a real kernel, for the notebooks' tests. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { exitOf, Workspace } from "../lib/testing/workspace.ts";

/** Its `outputs/` and its settings are not the developer's. */
export function scratchProject(): Workspace {
  const project = new Workspace();
  for (const name of ["lib", "data", "notebooks", "deno.json", "deno.lock"]) {
    cpSync(join(PACKAGE_ROOT, name), project.path(name), { recursive: true });
  }
  project.write("notebooks/settings.yaml", "# Nothing is filled in.\n");
  return project;
}

export async function deno(project: Workspace, args: string[], env = {}): Promise<string> {
  const options = { args, env, cwd: project.folder, stdout: "piped", stderr: "piped" } as const;
  const { code, stdout, stderr } = await exitOf(new Deno.Command(Deno.execPath(), options).spawn());
  assert.equal(code, 0, stderr);
  return stdout;
}

/** Writes a notebook of these code cells, and gives its path. */
export function writeNotebook(project: Workspace, name: string, sources: string[]): string {
  const notebook = JSON.parse(project.read("notebooks/01_prep.ipynb"));
  const blank = { cell_type: "code", execution_count: null, metadata: {}, outputs: [] };
  const cells = sources.map((source, at) => ({ ...blank, id: `cell-${at}`, source }));
  project.write(name, { ...notebook, cells });
  return project.path(name);
}
