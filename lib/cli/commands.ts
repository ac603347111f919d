/** What each command prints, and its exit status. */
import { join } from "node:path";
import type { StageName } from "../cli.ts";
import { RunError } from "../errors.ts";
import { shownPath } from "../experiment/folders.ts";
import { type Options, settingsOf } from "../experiment/experiment.ts";
import { plainText } from "../text/format.ts";
import { type Analysis, verdictJson } from "../stages/analyze.ts";
import { init } from "./init.ts";
import { RAW_CSV, SCORED_CSV } from "../stages/pass.ts";
import { analyze, calibrate, noise, passStage, plan, prep, runAbTest } from "../stages/stages.ts";

const GATE_NOT_MET = 3;

/** Returns the exit status. A run that failed or is incomplete throws, after printing what it has. */
export async function runCommand(name: StageName, options: Options): Promise<number> {
  const { json } = await settingsOf(options);
  const print = (shown: unknown, data: unknown = shown): void =>
    console.log(json ? JSON.stringify(data, null, 2) : shown);

  switch (name) {
    case "all":
    case "analyze":
      return conclude(await (name === "all" ? runAbTest : analyze)(options), json);
    case "run":
    case "judge": {
      const { out, incomplete } = await passStage(name, options);
      const path = shownPath(join(out, name === "run" ? RAW_CSV : SCORED_CSV));
      print(`Wrote ${plainText(path)}`, { out, complete: !incomplete });
      if (incomplete) throw new RunError(incomplete);
      return 0;
    }
    case "prep": {
      const experiment = await prep(options);
      const { out, queries, versions, rounds } = experiment;
      print(experiment, {
        out,
        queries: queries.length,
        versions: versions.map((v) => v.name),
        rounds,
      });
      return 0;
    }
    default:
      print(await { noise, plan, calibrate }[name](options));
      return 0;
  }
}

function conclude(analysis: Analysis, json = false): number {
  const { verdict, out, incomplete } = analysis;
  const print = json ? console.error : console.log;
  print(analysis);
  print("\nReport: %s", plainText(shownPath(join(out, "report.html"))));
  if (json) console.log("%s", verdictJson(analysis).trimEnd());

  const unscored = verdict.order.find((name) => verdict.versions[name].mean === null);
  if (incomplete) throw new RunError(incomplete);
  if (unscored) throw new RunError(`No answer of ${unscored} has a ${verdict.metric}.`);
  return verdict.gate?.passed === false ? GATE_NOT_MET : 0;
}

export async function initCommand(folder?: string): Promise<void> {
  const paths = await init(folder);
  console.log(
    "Wrote %s.\nEdit them, then run promptab (in a clone, deno task ab) on %s",
    paths.join(", "),
    paths[0],
  );
}
