/** Finds what each version of a try was made from, and what that edit did. */
import type { Metric } from "../../metrics.ts";
import { editBetween } from "../../report/edits.ts";
import { type Edit, isByLabels } from "../../report/history.ts";
import type { TriedVersion, Try } from "../../store/tries.ts";
import { PREFERENCE } from "../label/criterion.ts";
import { flipsAmong, SIDES } from "./flips.ts";
import { sharedQueries, type Side } from "./rows.ts";

type Source = Omit<Side, "name">;

/** Whether a score says only how an answer fared against the baseline's. */
export function isRelative({ name, method }: Metric): boolean {
  return method === "pairwise" || (method === "label" && name === PREFERENCE);
}

/** The challengers' edits, the main one first; then the baseline's, if the baseline changed. */
export async function editsIn(tried: Try, before: Try[]): Promise<Edit[]> {
  const [baseline, ...challengers] = tried.versions;
  const queries = new Set(tried.queries);
  const earlier = before.toReversed()
    .filter((each) => each.metric.name === tried.metric.name)
    .filter((each) => isByLabels(each) || !isByLabels(tried))
    .filter((each) => !isRelative(tried.metric) || each.versions[0].hash === baseline.hash)
    .filter((each) => each.queries.some((hash) => queries.has(hash)));
  const sources = earlier.flatMap((tried) => tried.versions.map((version) => ({ tried, version })));
  const isNewBaseline = earlier.length > 0 && earlier[0].versions[0].hash !== baseline.hash;

  const edits: Edit[] = [];
  for (const version of isNewBaseline ? [...challengers, baseline] : challengers) {
    const own = version === baseline ? [] : [{ tried, version: baseline }];
    // An earlier try of the baseline's text is left out, as this try's own answers to it are fairer.
    const others = sources.filter((each) => each.version.hash !== own[0]?.version.hash);
    const namesakes = others.filter((each) => each.version.name === version.name);
    const from = nearest(version, [...namesakes, ...own, ...others]);
    const edit = changeIn(from.version, version);
    const shared = edit
      ? await sharedQueries({ ...from, name: SIDES[0] }, { tried, version, name: SIDES[1] })
      : [];
    const source = { try: from.tried.number, version: from.version };
    edits.push({ version, from: source, edit, ...flipsAmong(shared, tried) });
  }
  return edits;
}

/** The source that differs from the version in the fewest words. The first one wins a tie. */
function nearest(version: TriedVersion, sources: Source[]): Source {
  const wordsOf = ({ prompt, model, temperature }: TriedVersion): Set<unknown> =>
    new Set([...prompt?.match(/\p{sc=Han}|[^\s\p{sc=Han}]+/gu) ?? [], model, temperature]);
  const words = wordsOf(version);
  const distances = sources.map(({ version: other }) =>
    other.hash === version.hash ? -1 : words.symmetricDifference(wordsOf(other)).size
  );
  return sources[distances.indexOf(Math.min(...distances))];
}

/** Describes the edit between two versions. It is empty if nothing differs. */
function changeIn(before: TriedVersion, after: TriedVersion): string {
  const unseen = after.prompt === null ? "other code or settings" : "other settings";
  return editBetween(before, after) || (before.hash === after.hash ? "" : unseen);
}
