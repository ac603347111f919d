/** What each command prints, and its exit status. */
import { join } from "node:path";
import { RunError } from "../errors.ts";
import { type Options, settingsOf } from "../experiment/experiment.ts";
import { shownPath } from "../experiment/folders.ts";
import { type Analysis, verdictJson } from "../stages/analyze/analyze.ts";
import { calibrateJudge } from "../stages/calibrate.ts";
import { compareTries } from "../stages/history/compare.ts";
import { findSeries, historyOfSeries } from "../stages/history/history.ts";
import { measureNoise } from "../stages/noise.ts";
import { makePlan } from "../stages/prep/plan.ts";
import { allStages, analyzeStage, callingStage, prepStage, type Start } from "../stages/stages.ts";
import { RAW_CSV, SCORED_CSV } from "../store/run.ts";
import { plainText } from "../text/format.ts";
import { printError } from "./errors.ts";
import { init } from "./init.ts";

const GATE_NOT_MET = 3;

/** Each command prints its result and returns the exit status. */
const COMMANDS = {
  all: async (start) => conclude(await allStages(start), start),
  analyze: async (start) => conclude(await analyzeStage(start), start),
  run: (start) => callAndWrite("run", start),
  judge: (start) => callAndWrite("judge", start),
  async prep(start) {
    const experiment = await prepStage(start);
    const { out, queries, versions, rounds } = experiment;
    const names = versions.map(({ name }) => name);
    return print(start, experiment, { out, queries: queries.length, versions: names, rounds });
  },
  noise: async (start) => print(start, await measureNoise(start)),
  plan: async (start) => print(start, await makePlan(start)),
  async history(start) {
    const series = findSeries(start.settings);
    if (start.settings.compare) return conclude(await compareTries(series, start.settings), start);
    const history = await historyOfSeries(series);
    print(start, history);
    if (!start.settings.json) console.log("\nPage: %s", plainText(shownPath(history.page)));
    return 0;
  },
  async label(start) {
    const analysis = await (await import("./label.ts")).labelUntilFinished(start);
    return analysis ? conclude(analysis, start) : start.settings.require ? GATE_NOT_MET : 0;
  },
  calibrate: async (start) => print(start, await calibrateJudge(start)),
} satisfies Record<string, (start: Start) => Promise<number>>;

export type StageName = keyof typeof COMMANDS;

export async function runCommand(name: StageName, options: Options): Promise<number> {
  const settings = await settingsOf(options);
  return await COMMANDS[name]({ settings })
    .catch((error) => Deno.exit(printError(error, settings.json)));
}

function print({ settings }: Start, shown: unknown, data: unknown = shown): number {
  console.log(settings.json ? JSON.stringify(data, null, 2) : shown);
  return 0;
}

/** Reports on standard error only: under `--json`, the result is already on standard output. */
function failed(message: string): number {
  return printError(new RunError(message));
}

async function callAndWrite(stage: "run" | "judge", start: Start): Promise<number> {
  const { out, incomplete } = await callingStage(stage, start);
  const path = shownPath(join(out, stage === "run" ? RAW_CSV : SCORED_CSV));
  print(start, `Wrote ${plainText(path)}`, { out, complete: !incomplete });
  return incomplete ? failed(incomplete) : 0;
}

function conclude(analysis: Analysis, { settings: { json } }: Start): number {
  const { verdict, out, incomplete } = analysis;
  const show = json ? console.error : console.log;
  show(analysis);
  show("\nReport: %s", plainText(shownPath(join(out, "report.html"))));
  if (json) console.log("%s", verdictJson(analysis).trimEnd());

  const unscored = verdict.order.find((name) => verdict.versions[name].mean === null);
  if (incomplete) return failed(incomplete);
  // When human labels alone decide, missing scores are no error: the verdict asks for labels.
  if (unscored && verdict.metrics[0].method !== "label") {
    return failed(`No answer of ${unscored} has a score for ${verdict.metric}.`);
  }
  return verdict.gate?.passed === false ? GATE_NOT_MET : 0;
}

export async function initCommand(folder?: string, app?: string): Promise<void> {
  const paths = await init(folder, app);
  console.log(
    "Wrote %s.\nEdit them, then run promptab (in a clone, deno task ab) on %s",
    paths.join(", "),
    paths[0],
  );
}
