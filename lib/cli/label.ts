/** The `label` command: opens the labelling page and waits until the user finishes. */
import { onStopSignals } from "../signals.ts";
import type { Analysis } from "../stages/analyze/analyze.ts";
import { labelStage } from "../stages/label/label.ts";
import type { Start } from "../stages/stages.ts";
import { formatCount } from "../text/format.ts";

const OPENERS: Record<string, string> = { darwin: "open", windows: "explorer" };

/** Returns the analysis if the labels settle the verdict. Otherwise prints the progress so far. */
export async function labelUntilFinished(start: Start): Promise<Analysis | null> {
  const { json, quiet, export: exported } = start.settings;
  const labelling = await labelStage(start);
  const { out, url, finished } = labelling;
  using _ = url ? onStopSignals(labelling.close, () => Deno.exit(130)) : null;
  const show = json ? console.error : console.log;
  show(labelling);
  if (url) {
    show("Each label is kept as you give it. To stop, press Finish there, or Ctrl-C here.");
    if (!quiet && Deno.stdout.isTerminal()) openInBrowser(url);
  }
  const analysis = await finished;
  if (analysis) return analysis;
  const { labelled, total } = labelling;
  if (json) console.log("%s", JSON.stringify({ out, labelled, total }, null, 2));
  else if (!exported) {
    console.log(
      `Labelled so far: ${formatCount(labelled)} of ${formatCount(total)}. That does not settle ` +
        "it yet. Run label again to go on, or analyze for the verdict so far.",
    );
  }
  return null;
}

function openInBrowser(url: string): void {
  const streams = { stdin: "null", stdout: "null", stderr: "null" } as const;
  try {
    new Deno.Command(OPENERS[Deno.build.os] ?? "xdg-open", { args: [url], ...streams })
      .spawn().unref();
  } catch {
    // No browser could be started. The URL has been printed, so the user can open it.
  }
}
