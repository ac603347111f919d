/**
 * `deno task notebooks` opens the notebooks in JupyterLab, and passes its flags on to it.
 * With `--install` it only sets the kernel up; with `--execute` it reruns and saves them all.
 */
import { basename } from "node:path";
import { RunError } from "../lib/errors.ts";
import { PACKAGE_ROOT } from "../lib/experiment/folders.ts";
import { execute, notebooksIn, setUpJupyter } from "./jupyter.ts";

try {
  const jupyter = await setUpJupyter();
  const notebooks = notebooksIn(PACKAGE_ROOT);
  if (Deno.args.includes("--install")) console.error('Installed the kernel "Deno (promptab)".');
  else if (Deno.args.includes("--execute")) {
    for (const path of notebooks) {
      console.error(`Executing ${basename(path)}`);
      await execute(jupyter, PACKAGE_ROOT, path);
    }
  } else {
    // Ctrl-C is JupyterLab's to answer: it asks before it ends the kernels.
    Deno.addSignalListener("SIGINT", () => {});
    await jupyter(
      "lab",
      `--ServerApp.root_dir=${PACKAGE_ROOT}`,
      `--LabApp.default_url=/lab/tree/notebooks/${basename(notebooks[0])}`,
      ...Deno.args,
    );
  }
} catch (error) {
  if (!(error instanceof RunError)) throw error;
  console.error("error: %s", error.message);
  Deno.exit(1);
}
