/** One prompt against itself: how much its score moves when nothing has changed. */
import { join } from "node:path";
import { InputError, RunError } from "../errors.ts";
import type { Settings } from "../experiment/settings.ts";
import type { VersionSettings } from "../experiment/version_settings.ts";
import { toMarkdown } from "../report/markdown.ts";
import { noiseBlocks, type NoiseReport, type NoiseRun } from "../report/noise.ts";
import { withDisplay } from "../report/notebook.ts";
import { noiseOf } from "../stats/power.ts";
import { Journal } from "../store/journal.ts";
import { StoredRows } from "../store/run.ts";
import { writeAtomically } from "../tables/write.ts";
import { modelNotes } from "./analyze/notes.ts";
import { RowSurvey } from "./analyze/survey.ts";
import { announcePlan } from "./prep/announce.ts";
import { prepare, type Prepared } from "./prep/prep.ts";
import { rowsInFileOrder, runOptionsOf } from "./run/experiment_rows.ts";
import { runExperiment } from "./run/experiment_run.ts";
import { finishedQueries } from "./run/order.ts";
import type { Start } from "./stages.ts";

/** Even a greedy local model gets several rounds, so that its floor of 0 is measured. */
const DEFAULT_ROUNDS = 3;

export async function measureNoise({ settings: given }: Start): Promise<NoiseReport> {
  // No second prompt is needed, so none is borrowed.
  const whole = await prepare({ promptV2: given.promptV1, systemV2: given.systemV1, ...given }, {
    reshape: asCopies,
  });
  const { sizes = [whole.queries.length] } = whole.settings;
  if (Math.max(...sizes) > whole.queries.length) {
    throw new InputError(`--sizes: there are only ${whole.queries.length} queries.`);
  }
  // The folder that the user names may hold the experiment itself, whose results must stay.
  const out = given.out ? join(given.out, "noise") : whole.out;
  const experiment = { ...whole, out, queries: finishedQueries(whole, Math.max(...sizes)) };
  const { versions } = experiment;

  const estimate = await announcePlan(experiment);
  using journal = new Journal(out);
  const { incomplete } =
    (await runExperiment(journal, experiment, { work: "both", estimate })).progress;
  if (incomplete) throw new RunError(incomplete);

  const runs: NoiseRun[] = [];
  for (let first = 0; first < versions.length; first += 2) {
    const pair = { ...experiment, versions: versions.slice(first, first + 2) };
    for (const size of sizes.toSorted((a, b) => b - a)) runs.push(measure(journal, pair, size));
  }
  const [{ metric, floor, bar }] = runs;
  const model = versions[0].model?.name ?? null;
  const report = { metric, model, noiseFloor: floor, bar, runs, notes: modelNotes(experiment) };
  await writeAtomically(join(out, "noise.md"), toMarkdown(noiseBlocks(report)));
  return withDisplay(report, () => noiseBlocks(report));
}

/** The baseline, twice at each temperature. */
function asCopies({ baseline, earlyStop: _earlyStop, ...settings }: Settings): Settings {
  const name = baseline ?? Object.keys(settings.versions!)[0];
  const prompt = settings.versions![name];
  if (!prompt) throw new InputError(`--baseline ${name} is none of the versions.`);
  if ((prompt.function || prompt.url) && settings.temperatures) {
    throw new InputError(`--temperatures: ${name} is an app, which may set its own.`);
  }
  const copies = (settings.temperatures ?? [prompt.temperature]).flatMap((temperature) => {
    const label = settings.temperatures ? `${name} at ${temperature}` : name;
    return [label, `${label} again`].map((copy) => [copy, { ...prompt, temperature }]);
  });
  const versions: Record<string, VersionSettings> = Object.fromEntries(copies);
  return { ...settings, versions, design: "paired", rounds: settings.rounds ?? DEFAULT_ROUNDS };
}

function measure(journal: Journal, pair: Prepared, queries: number): NoiseRun {
  const names = pair.versions.map(({ name }) => name);
  const survey = new RowSurvey(pair.settings);
  const some = { ...pair, queries: finishedQueries(pair, queries) };
  for (const row of rowsInFileOrder(some, new StoredRows(journal))) {
    if (names.includes(row.version)) survey.add(row);
  }
  const [version] = pair.versions;
  const temperature = version.kind === "function" ? null : version.temperature;
  return { temperature, queries, ...noiseOf(survey.table, survey.options(runOptionsOf(pair))) };
}
