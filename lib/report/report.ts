/** The whole report, section by section. */
import type { Table } from "../stats/table.ts";
import type { Verdict, VersionSummary } from "../stats/verdict.ts";
import { type Block, code, heading, paragraph, table, tableOfKnown } from "./blocks.ts";
import { type Charts, drawCharts } from "./charts/mod.ts";
import type { RunFacts, VersionFacts } from "./facts.ts";
import {
  counted,
  formatCount,
  formatInterval,
  formatPercent,
  formatUsd,
  truncate,
  UNKNOWN,
} from "../text/format.ts";
import { floorPhrase, labelOf, listFirst, metricFormat, summaryFormat } from "./metric_format.ts";
import { summaryBlocks } from "./summary.ts";
import { worstQueryBlocks } from "./wording/changes.ts";
import { classBlocks } from "./wording/classes.ts";
import { scorecard, scorecardLines } from "./wording/scorecard.ts";
import { testBlocks } from "./wording/tests.ts";

export interface ReportInput {
  verdict: Verdict;
  table: Table;
  facts: RunFacts;
}

export type Sections = Record<
  | "verdict"
  | "worst"
  | "checks"
  | "classes"
  | "scores"
  | "rounds"
  | "categories"
  | "tests"
  | "setup",
  Block[]
>;

const MAX_CATEGORIES = 40;
const MAX_FLIPPED_IDS = 10;

const present = (...blocks: (Block | null)[]) => blocks.filter((block) => block !== null);

function answerCounts({ order, versions }: Verdict): Block {
  const columns: Record<string, (version: VersionSummary) => string> = {
    "Answers": ({ answers }) => formatCount(answers),
    "Failed": ({ failed }) => formatCount(failed),
    "Unscored": ({ unscored }) => formatCount(unscored),
    "Cut off": ({ cutOff }) => formatCount(cutOff),
    "Declined": ({ columns }) => formatPercent(columns.abstained?.mean),
    "Latency, 95th percentile": ({ latencyP95 }) => summaryFormat("latency_sec")(latencyP95),
    "Total cost": ({ cost }) => formatUsd(cost),
    "Judge's cost": ({ judgeCost }) => formatUsd(judgeCost),
  };
  return tableOfKnown(
    ["Version", ...Object.keys(columns)],
    order.map((name) => [name, ...Object.values(columns).map((cell) => cell(versions[name]))]),
  );
}

function statistics(verdict: Verdict): Block {
  const usage = ["cost", "latency_sec", "prompt_tokens", "completion_tokens", "output_chars"];
  const rows = [...new Set([...verdict.metrics.map(({ name }) => name), ...usage])].flatMap((
    column,
  ) =>
    verdict.order.filter((name) => verdict.versions[name].columns[column]).map((name, at) => {
      const { mean, median, sd } = verdict.versions[name].columns[column];
      const label = labelOf(column) + (column === "output_chars" ? " (characters)" : "");
      return [at === 0 ? label : "", name, ...[mean, median, sd].map(summaryFormat(column))];
    })
  );
  return table(["Per answer", "Version", "Mean", "Median", "Standard deviation"], rows);
}

/** The full scorecard. It is empty if the summary already shows every line. */
function checks(verdict: Verdict): Block[] {
  if (scorecardLines(verdict).length === scorecardLines(verdict, { all: true }).length) return [];
  return [
    heading("All checks"),
    paragraph(
      "A check is broken when harm is proven, and open when it is likely. Any other holds: on few ",
      "queries, that is no proof that there is no harm.",
    ),
    ...scorecard(verdict, { all: true }),
  ];
}

function scores(verdict: Verdict, charts: Charts): Block[] {
  return present(
    heading("Scores and cost"),
    answerCounts(verdict),
    charts.metric_box,
    charts.cost_box,
    paragraph(
      "A box holds the middle half of the answers. Its line is the median, the diamond is the ",
      "mean, and circles are outliers.",
    ),
    charts.distribution,
    charts.quality_cost,
    statistics(verdict),
  );
}

function rounds(verdict: Verdict, charts: Charts): Block[] {
  const format = metricFormat(verdict);
  const repeated = verdict.order.flatMap((name) => {
    const { noise } = verdict.versions[name];
    return noise ? { name, ...noise } : [];
  });
  if (repeated.length === 0) return [];
  return present(
    heading("Rounds"),
    paragraph(
      "Each round asks the same queries again. The noise floor is the standard deviation of the ",
      "rounds' means: how far a score moves when nothing has changed. A query flipped if its ",
      "score differed between rounds.",
    ),
    charts.rounds,
    table(
      ["Version", "Each round", "Range", "Noise floor", "Queries that flipped"],
      repeated.map(({ name, rounds, range, floor, flipped }) => [
        name,
        rounds.map(({ mean }) => format(mean)).join(", "),
        formatInterval(range, format),
        floorPhrase(verdict, { rounds, floor }),
        formatCount(flipped),
      ]),
    ),
    ...repeated.filter(({ flipped }) => flipped > 0).map(({ name, flipped, flippedIds }) =>
      paragraph(`Flipped under ${name}: ${listFirst(flippedIds, MAX_FLIPPED_IDS, flipped)}.`)
    ),
  );
}

function categories(verdict: Verdict, charts: Charts): Block[] {
  const all = verdict.categories;
  if (all.length === 0) return [];
  const shown = all.toSorted((a, b) => b.queries - a.queries).slice(0, MAX_CATEGORIES);
  return present(
    heading("Categories"),
    paragraph(
      `Mean ${labelOf(verdict.metric)} in each category`,
      shown.length < all.length ? ` (the largest of ${counted(all.length, "category")})` : "",
      ". A small category can differ a lot by chance: the checks say which differences count.",
    ),
    charts.categories,
    table(
      ["Category", "Queries", ...verdict.order],
      shown.map(({ category, queries, means }) => [
        truncate(category, 80),
        formatCount(queries),
        ...verdict.order.map((name) => metricFormat(verdict)(means[name])),
      ]),
    ),
  );
}

function answeredAt({ firstAnsweredAt, lastAnsweredAt }: VersionFacts): string {
  const minutes = [firstAnsweredAt, lastAnsweredAt]
    .flatMap((time) => time?.slice(0, 16).replace("T", " ") ?? []);
  return [...new Set(minutes)].join(" to ") || UNKNOWN;
}

function setup({ versions = [], settings }: RunFacts): Block[] {
  const known = versions.some((version) => version.model || version.firstAnsweredAt);
  if (!known && !settings) return [];
  const rows = versions.map((version) => [
    version.name,
    version.model ?? UNKNOWN,
    `${version.temperature ?? UNKNOWN}`,
    answeredAt(version),
  ]);
  return [
    heading("Set-up"),
    ...known ? [tableOfKnown(["Version", "Model", "Temperature", "Answered (UTC)"], rows)] : [],
    ...settings ? [paragraph("These settings repeat the run:"), code(settings, "yaml")] : [],
  ];
}

/** A section with nothing to say is empty. */
export async function reportSections({ verdict, table, facts }: ReportInput): Promise<Sections> {
  const charts = await drawCharts({ verdict, table });
  const [headline, findings, ...details] = summaryBlocks({ verdict, facts }, { allNotes: true });
  return {
    verdict: present(headline, findings, charts.difference, ...details),
    worst: worstQueryBlocks(verdict, facts),
    checks: checks(verdict),
    classes: classBlocks(verdict),
    scores: scores(verdict, charts),
    rounds: rounds(verdict, charts),
    categories: categories(verdict, charts),
    tests: testBlocks(verdict),
    setup: setup(facts),
  };
}
