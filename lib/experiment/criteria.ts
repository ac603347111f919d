/** What a judge is asked to look for. It is a template, so each query may carry its own. */
import type { Query } from "../records.ts";
import { isBlank } from "../tables/cells.ts";
import { valueAt } from "./placeholder.ts";
import type { Settings } from "./settings.ts";
import { compileTemplate, type Template } from "./template.ts";

/** The metric that `--criterion` adds. */
export const BETTER = "better";

/** The criterion of the metric `better` when the user gives none. */
export const GENERAL_CRITERION =
  "Which answer serves the person who sent this input better? Weigh whether it is correct and " +
  "keeps to the facts given, then whether it does what was asked, then whether it is clear.";

const templates = new Map<string, Template>();

/** The criterion for one query; `undefined` where a cell that it needs is blank. */
export function criterionFor(text: string, query: Query): string | undefined {
  const template = templates.getOrInsertComputed(text, compileTemplate);
  const needed = template.needs(Object.keys(query));
  return needed.some((name) => isBlank(valueAt(name, query))) ? undefined : template.fill(query);
}

/** Every criterion in the settings, with the name of the setting that holds it. */
export function criteriaIn({ criterion, scorers = {} }: Settings): [where: string, text: string][] {
  const all = [
    ["--criterion", criterion],
    ...Object.entries(scorers).map((
      [name, own],
    ) => [`scorers.${name}`, own.rubric ?? own.pairwise]),
  ];
  return all.filter((each): each is [string, string] => each[1] !== undefined);
}

/** The columns that the criteria use, as they spell them. */
export function criteriaColumns(settings: Settings): string[] {
  return criteriaIn(settings).flatMap(([, text]) => compileTemplate(text).placeholders);
}
