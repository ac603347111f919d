/** The `init` command: writes a starter experiment for the user to edit. */
import { join, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { isFile, PACKAGE_ROOT } from "../experiment/folders.ts";
import { nearest } from "../models/app/project.ts";
import { readText } from "../tables/text.ts";
import { writeAtomically } from "../tables/write.ts";

/** The files that each kind of starter has besides its settings and queries. */
const OWN_FILES: Record<string, string[]> = {
  "": ["prompts/current.md", "prompts/new.md"],
  python: ["adapter.py"],
  node: ["adapter.ts"],
  service: ["stand_in.py"],
};

/** Returns the paths that it wrote, the settings file first. It overwrites nothing. */
export async function init(folder = ".", app = ""): Promise<string[]> {
  const texts = new Map<string, string>();
  for (const file of ["settings.yaml", app ? "queries.csv" : "tickets.csv", ...OWN_FILES[app]]) {
    const source = join(PACKAGE_ROOT, "data", "starter", file === "queries.csv" ? "" : app, file);
    texts.set(join(folder, file), await readText(source));
  }
  // The adapter runs on Node only if it has a package.json beside or above it.
  if (app === "node" && !nearest(resolve(folder, "adapter.ts"), ["package.json"])) {
    texts.set(join(folder, "package.json"), '{ "private": true, "type": "module" }\n');
  }
  for (const path of texts.keys()) {
    if (await isFile(path)) throw new InputError(`${path} exists already. Name another folder.`);
  }
  for (const [path, text] of texts) await writeAtomically(path, text);
  return [...texts.keys()];
}
