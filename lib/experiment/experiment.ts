/** An experiment: settings, queries and versions, resolved and checked before any call. */
import { basename, dirname, extname, resolve } from "node:path";
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Query } from "../records.ts";
import { splitter, weightsInOrder } from "../split.ts";
import { journalPath } from "../store/journal.ts";
import { FORMER_HOSTED_MODEL } from "../store/migrations.ts";
import { listed } from "../text/format.ts";
import { joinInputs } from "./asked.ts";
import { withEnvironment } from "./choose_models.ts";
import { editsTo, hashOfFile } from "./edits.ts";
import { isFile, NOTEBOOK_SETTINGS, readEnvironment, shownPath } from "./folders.ts";
import { borrowingWarnings, inheritedBy } from "./inherited.ts";
import { checkSettings, overlay, readSettingsFile } from "./load_settings.ts";
import { checkTemplates, checkVersion } from "./messages.ts";
import { overNotebookSettings } from "./notebook_settings.ts";
import { readQueries } from "./queries.ts";
import { carryIdsOver, inputColumns, repeatsAmong } from "./identity.ts";
import {
  dashed,
  DEFAULTS,
  type FullSettings,
  type GivenSettings,
  type Settings,
} from "./settings.ts";
import { defaultOut, foldersByLastUse } from "./series.ts";
import { type Part, readStoredExperiment, type StoredExperiment } from "./stored_experiment.ts";
import { identityOf, resolveVersion, type Version } from "./versions.ts";

export interface Experiment {
  name: string;
  /** The output folder, as an absolute path. */
  out: string;
  settings: FullSettings;
  queries: Query[];
  /** The columns that prompts may use. */
  columns: string[];
  /** Maps the id of each duplicate query to the id of the first query with the same inputs. */
  repeats: Map<string, string>;
  /** The first version is the baseline, unless `settings.baseline` names another. */
  versions: Version[];
  rounds: number;
  /** The parts that come from the bundled example. */
  borrowed: Part[];
  warnings: string[];
}

/** The library's options: settings in camel case, which override those of `settingsFile`. */
export type Options = Omit<GivenSettings, "range" | "compare"> & {
  compare?: (string | number)[] | string;
  settingsFile?: string;
  range?: Settings["range"] | string;
};

/** Validates the options, and merges them over their settings file. */
export async function settingsOf({ settingsFile, ...options }: Options): Promise<Settings> {
  let given = await checkSettings(options, Deno.cwd(), (key) => `--${dashed(key)}`);
  if (settingsFile && resolve(settingsFile) === NOTEBOOK_SETTINGS) {
    ({ settingsFile, given } = await overNotebookSettings(given));
  }
  if (given.out && await isFile(given.out)) {
    throw new InputError(`--out names a folder, but ${shownPath(given.out)} is a file.`);
  }
  if (!settingsFile) return given;
  const path = resolve(settingsFile);
  const inFile = await readSettingsFile(path);
  const name = stemOf(path) === "settings" ? basename(dirname(path)) : stemOf(path);
  const below = { name, settingsFile: path, settingsHash: await hashOfFile(path) };
  return overlay(overlay(below, inFile), given);
}

/** Fills in the defaults, and the environment as the `.env` files now have it. */
export async function withDefaults(settings: Settings): Promise<FullSettings> {
  const folders = settings.settingsFile ? [dirname(settings.settingsFile)] : [];
  const environment = await readEnvironment(...folders);
  return withEnvironment({ ...DEFAULTS, ...settings, environment });
}

export interface LoadOptions {
  /** The stage that runs alone, if one does. */
  stage?: "run" | "judge" | "analyze";
  /** The experiment that an earlier stage read. */
  origin?: Experiment;
  reshape?: (settings: Settings) => Settings;
}

/** Resolves and checks the settings. It also gives the stored experiment that they continue. */
export async function loadExperiment(
  given: Settings,
  { stage, origin, reshape = (settings) => settings }: LoadOptions = {},
): Promise<{ experiment: Experiment; stored?: StoredExperiment }> {
  if (given.results) throw new InputError("--results goes with analyze, judge or calibrate.");
  const { stored, ...inherited } = await inheritedBy(given, Boolean(stage));
  const asksVersions = stage === "run" || !stage;
  // A stage that calls the versions uses today's key and files. Later stages use the stored ones.
  if (asksVersions) delete inherited.settings.hadOpenAiKey;
  const whole = overlay(inherited.settings, given, stored?.decides);
  const earlier = origin ?? (given.queriesFile || given.queries ? undefined : stored);
  const edits = await editsTo(earlier ? whole : { ...whole, queriesFile: undefined });
  const current = asksVersions ? { ...whole, versions: edits.current().versions } : whole;
  const wanted = await withDefaults(reshape(current));

  // A stage does not need the code that it will not call, which may be gone or in another process.
  const storedRevisions = given.versions ? undefined : stored?.revisions.versions;
  const known = asksVersions
    ? undefined
    : origin
    ? appRevisionsOf(origin.versions)
    : storedRevisions;
  const name = wanted.name ?? stemOf(wanted.queriesFile ?? "experiment");
  const resolveUnder = async (settings: FullSettings): Promise<Resolved> => {
    const versions = await Promise.all(
      Object.entries(settings.versions!)
        .map(([name, own]) => resolveVersion(name, own, settings, known?.[name])),
    );
    return { settings, versions, out: settings.out ?? defaultOut(name, versions.map(identityOf)) };
  };
  const { settings, versions: written, out } = await resolveKeepingStoredModel(
    wanted,
    resolveUnder,
  );
  // Keep the match and judge that made the stored scores, even if the defaults have changed.
  if (stage === "analyze") {
    const scored = (await readStoredExperiment(out))?.settings;
    settings.match = whole.match ?? scored?.match ?? settings.match;
    settings.judge ??= scored?.judge;
  }
  const isCurrent = earlier && readsSameQueries(earlier, settings) &&
    !(asksVersions && edits.queriesEdited);
  const { queries: read, columns } = isCurrent ? earlier : await queriesOf(settings, written, out);
  if (!isCurrent) settings.queriesHash = await hashOfFile(settings.queriesFile);
  const source = shownPath(settings.queriesFile ?? "the queries");
  checkTemplates(written, settings, columns);
  const { versions, queries } = joinInputs(
    { settings, out, versions: written, queries: read, columns, source },
    asksVersions || !isCurrent,
  );

  const isGreedyLocal = (v: Version): boolean =>
    v.kind === "chat" && !v.model.endpoint && !v.temperature;
  const borrowed = origin?.borrowed ?? inherited.borrowed;
  const promptWarnings = versions.flatMap((version) =>
    checkVersion(version, { queries, columns, source })
  );
  const experiment: Experiment = {
    ...{ name, out, settings, queries, columns, versions, borrowed },
    repeats: repeatsAmong(queries, inputColumns(versions, columns)),
    rounds: settings.rounds ?? (settings.earlyStop || versions.every(isGreedyLocal) ? 1 : 3),
    warnings: [
      ...borrowingWarnings(borrowed),
      ...promptWarnings,
      ...asksVersions || edits.paths.length === 0 ? [] : [
        `These answers are from before the edit to ${listed(edits.paths)}. Run again to test it.`,
      ],
    ],
  };
  return { experiment, stored };
}

/** The revision of each app, by its version's name. */
function appRevisionsOf(versions: Version[]): Record<string, string> {
  const apps = versions.filter((version) => version.kind !== "chat");
  return Object.fromEntries(apps.map(({ name, revision }) => [name, revision]));
}

type Resolved = Pick<Experiment, "settings" | "versions" | "out">;

/** The default model is part of the default folder's hash. A run on the former default keeps it. */
async function resolveKeepingStoredModel(
  settings: FullSettings,
  resolveUnder: (settings: FullSettings) => Promise<Resolved>,
): Promise<Resolved> {
  const now = await resolveUnder(settings);
  const isDefault = now.versions.some(({ model }) => model?.params?.reasoning_effort);
  if (!isDefault || settings.out || settings.fresh || await isFile(journalPath(now.out))) {
    return now;
  }
  const former = await resolveUnder({ ...settings, hostedModel: FORMER_HOSTED_MODEL });
  return await isFile(journalPath(former.out)) ? former : now;
}

async function queriesOf(
  settings: Settings,
  versions: Version[],
  out: string,
): Promise<Pick<Experiment, "queries" | "columns">> {
  const source = settings.queries ?? shownPath(settings.queriesFile ?? "the queries");
  const { queries, columns, hasIds } = await readQueries(source, settings);
  const earlier = hasIds ? undefined : await lastInSeries(out);
  if (earlier) {
    // A column that is new cannot tell which query is which.
    const inputs = inputColumns(versions, columns).filter((name) => earlier.columns.includes(name));
    if (inputs.length > 0) carryIdsOver(queries, earlier.queries, inputs);
  }
  return { queries, columns };
}

/** The experiment stored in `out` or, if there is none, in the series' last used folder. */
async function lastInSeries(out: string): Promise<StoredExperiment | undefined> {
  for (const folder of foldersByLastUse(out)) {
    // A damaged journal is skipped, so that a new run can still repair it.
    const stored = await readStoredExperiment(folder).catch(() => undefined);
    if (stored?.settings.versions) return stored;
  }
}

/** Whether reading the queries under these settings would give what was read before. */
function readsSameQueries(
  before: { settings: Settings; queries: Query[] },
  now: Settings,
): boolean {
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

export function stemOf(path: string): string {
  return basename(path, extname(path));
}
