/** A starter experiment, to edit into one's own. */
import { join } from "node:path";
import { InputError } from "../errors.ts";
import { isFile, PACKAGE_ROOT } from "../experiment/folders.ts";
import { readText } from "../tables/text.ts";
import { writeAtomically } from "../tables/write.ts";

const FILES = ["settings.yaml", "queries.csv", "prompts/current.txt", "prompts/new.txt"];

/** Returns the paths that it wrote, the settings file first. It overwrites nothing. */
export async function init(folder = ".", _app?: string): Promise<string[]> {
  const paths = FILES.map((file) => join(folder, file));
  for (const path of paths) {
    if (await isFile(path)) throw new InputError(`${path} exists already. Name another folder.`);
  }
  for (const file of FILES) {
    await writeAtomically(
      join(folder, file),
      await readText(join(PACKAGE_ROOT, "data", "starter", file)),
    );
  }
  return paths;
}
