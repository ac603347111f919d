/** An experiment: settings, queries and versions, resolved and checked before any call. */
import { basename, dirname, extname, join, resolve } from "node:path";
import { Environment } from "../environment.ts";
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import { DEFAULT_LOCAL_MODEL } from "../models/local/transport.ts";
import type { Query } from "../records.ts";
import { baseOf, borrowingWarnings, type Part } from "./base.ts";
import { checkDesign } from "./checks.ts";
import { modelNameOf, withEnvironment } from "./choose_models.ts";
import { isFile, projectFolder, readEnvironment, shownPath } from "./folders.ts";
import { checkSettings, overlay, readSettingsFile } from "./load_settings.ts";
import { checkVersion } from "./messages.ts";
import { readQueries } from "./queries.ts";
import { checkMetric, chooseScoring, type Scoring } from "./scoring.ts";
import { dashed, DEFAULTS, type FullSettings, type Settings } from "./settings.ts";
import { splitter, weightsInOrder } from "../split.ts";
import { identityOf, resolveVersion, type Version } from "./versions.ts";

export interface Experiment {
  name: string;
  /** The output folder, as an absolute path. */
  out: string;
  settings: FullSettings;
  queries: Query[];
  /** What prompts may use. */
  columns: string[];
  /** The first is the baseline, unless `settings.baseline` names another. */
  versions: Version[];
  rounds: number;
  scoring: Scoring;
  /** The parts that come from the bundled example. */
  borrowed: Part[];
  warnings: string[];
}

/** The library's options: the settings, spelt as `maxTokens`, over those of a file. */
export type Options = Omit<Settings, "range" | "hadOpenAiKey" | "hostedModel" | "environment"> & {
  settingsFile?: string;
  range?: Settings["range"] | string;
};

/** Checks options, and lays them over their settings file. */
export async function settingsOf({ settingsFile, ...options }: Options): Promise<Settings> {
  const given = await checkSettings(options, Deno.cwd(), (key) => `--${dashed(key)}`);
  if (given.out && await isFile(given.out)) {
    throw new InputError(`--out names a folder, but ${shownPath(given.out)} is a file.`);
  }
  given.environment = await readEnvironment(...settingsFile ? [dirname(settingsFile)] : []);
  if (!settingsFile) return given;
  const inFile = await readSettingsFile(resolve(settingsFile));
  const stem = stemOf(settingsFile);
  const name = stem === "settings" ? basename(dirname(resolve(settingsFile))) : stem;
  return overlay(overlay({ name }, inFile), given);
}

export function withDefaults(settings: Settings): FullSettings {
  return withEnvironment({ ...DEFAULTS, environment: new Environment(), ...settings });
}

export interface LoadOptions {
  /** The stage that runs alone, if one does. */
  stage?: "run" | "judge" | "analyze";
  /** The experiment that an earlier stage read. Its queries stay, whatever their file now holds. */
  origin?: Experiment;
  reshape?: (settings: Settings) => Settings;
}

export async function loadExperiment(
  given: Settings,
  { stage, origin, reshape = (settings) => settings }: LoadOptions = {},
): Promise<Experiment> {
  if (given.results) throw new InputError("--results goes with analyze, judge or calibrate.");
  const { stored, ...base } = await baseOf(given, Boolean(stage));
  const asksVersions = stage === "run" || !stage;
  // New answers go by today's key, whereas stored ones stay those of the model that gave them.
  if (asksVersions) delete base.settings.hadOpenAiKey;
  const settings = withDefaults(reshape(overlay(base.settings, given)));
  const source = shownPath(settings.queriesFile ?? "the queries");
  const earlier = origin ?? (given.queriesFile || given.queries ? undefined : stored);
  const { queries, columns } = earlier && readsAlike(earlier, settings)
    ? earlier
    : await readQueries(settings.queries ?? source, settings);

  // A stage does not need the code that it will not call, which may be gone or in another process.
  const known = asksVersions ? undefined : stored?.revisions;
  const versions = await Promise.all(
    Object.entries(settings.versions!).map(([name, own]) =>
      resolveVersion(name, own, settings, given.versions ? undefined : known?.versions[name])
    ),
  );
  const scoring = await chooseScoring(settings, queries, {
    retrieves: versions.some((version) => "code" in version),
    revisions: stage === "analyze" && !given.scorers ? known?.scorers : undefined,
  });
  checkMetric(settings.metric, scoring);

  const isGreedyLocal = (v: Version): boolean =>
    !("code" in v) && !v.model.endpoint && !v.temperature;
  const name = settings.name ?? stemOf(settings.queriesFile ?? "experiment");
  const borrowed = origin?.borrowed ?? base.borrowed;
  const experiment: Experiment = {
    name,
    out: settings.out ?? defaultOut(name, versions.map(identityOf)),
    settings,
    queries,
    columns,
    versions,
    rounds: settings.rounds ?? (settings.earlyStop || versions.every(isGreedyLocal) ? 1 : 3),
    scoring,
    borrowed,
    warnings: [
      ...borrowingWarnings(borrowed),
      ...versions.flatMap((version) => checkVersion(version, { queries, columns, source })),
    ],
  };
  checkDesign(experiment);
  versionsAnswering(experiment)(queries[0]);
  return experiment;
}

/** Whether reading the queries under these settings would give what was read before. */
function readsAlike(before: { settings: Settings; queries: Query[] }, now: Settings): boolean {
  const was = before.settings;
  // Under `--match json` a list is one ground truth, and otherwise several.
  const listsDiffer = (was.match === "json") !== (now.match === "json") &&
    before.queries.some(({ ground_truth: truth }) =>
      Array.isArray(truth) || truth?.startsWith("[")
    );
  return was.queriesFile === now.queriesFile && was.queries === now.queries && !listsDiffer &&
    hashOf(was.columns) === hashOf(now.columns);
}

/** Which versions answer a query. A group stays whole under the split, as it is one unit. */
export function versionsAnswering(
  { settings, versions }: Pick<Experiment, "settings" | "versions">,
): (query: Query) => Version[] {
  if (settings.design === "paired") return () => versions;
  const names = versions.map(({ name }) => name);
  const weights = weightsInOrder(settings.weights, names);
  const assign = splitter({ salt: settings.salt, weights, versions: names });
  return (query) => [versions[names.indexOf(assign(query.group ?? query.id))]];
}

/** Whether a model was left to the default, and that is the small local one. */
export function fellToSmallModel({ settings, versions, scoring }: Experiment): boolean {
  const usesDefault =
    versions.some((v) =>
      !("code" in v) && !v.model.endpoint && !settings.versions![v.name].model
    ) ||
    (scoring.model && !scoring.model.endpoint && !settings.judgeModel);
  return Boolean(usesDefault) && !settings.model &&
    modelNameOf({}, settings) === DEFAULT_LOCAL_MODEL;
}

export function stemOf(path: string): string {
  return basename(path, extname(path));
}

/** `outputs/NAME-HASH`. */
export function defaultOut(name: string, hashed: unknown): string {
  const safeName = name.replace(/[^\p{L}\p{N}_-]+/gu, "-").replace(/^-+/, "").slice(0, 60);
  return join(projectFolder(), "outputs", `${safeName}-${hashOf(hashed).slice(0, 8)}`);
}
