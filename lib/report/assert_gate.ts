/** A gate as a test: it fails with the verdict and the queries that broke. */
import { AssertionError } from "node:assert";
import { join } from "node:path";
import { inputOf, inputParts } from "../experiment/input.ts";
import { type QueryRows, truthsOf } from "../records.ts";
import type { Verdict } from "../stats/verdict.ts";
import { oneLine, truncate } from "../text/format.ts";
import { type Block, heading, list, paragraph } from "./blocks.ts";
import type { RunFacts } from "./facts.ts";
import { summaryBlocks } from "./summary.ts";
import { toTerminal } from "./terminal.ts";

const MOST_QUERIES = 6;
const TEXT_LENGTH = 300;

interface Analysed {
  verdict: Verdict;
  facts: RunFacts;
  out: string;
  incomplete: string | null;
}

/** Throws unless the run is whole, and has passed the gate that `require` set. */
export function assertGate(analysis: Analysed): void {
  const message = gateFailure(analysis);
  if (message !== null) throw new AssertionError({ message, stackStartFn: assertGate });
}

export function gateFailure(analysis: Analysed): string | null {
  const { verdict, out, incomplete } = analysis;
  if (!verdict.gate) {
    return 'There is no gate. Set one in the options, such as require: "not-worse".';
  }
  if (verdict.gate.passed && !incomplete) return null;
  return toTerminal([
    ...incomplete ? [paragraph(incomplete)] : [],
    ...summaryBlocks(analysis, { quoteErrors: false }),
    ...brokenQueries(verdict, analysis.facts),
    paragraph(`Report: ${join(out, "report.html")}`),
  ]);
}

/** The marked queries that broke, then the largest losses on each metric. */
function brokenQueries({ gate, checks, comparisons, baseline }: Verdict, facts: RunFacts): Block[] {
  const { version } = gate!;
  const marked = checks.flatMap((check) =>
    check.version === version && check.queries?.broken || []
  );
  const { changes } = comparisons.find((each) => each.version === version)!;
  const ids = new Set([...marked, ...changes.flatMap(({ worst }) => worst.map(({ id }) => id))]);
  return [...ids].flatMap((id) => facts.examples?.find(({ query }) => query.id === id) ?? [])
    .slice(0, MOST_QUERIES).flatMap((example) => describe(example, [baseline, version]));
}

/** The last part of the input, the truth, and each different answer of these versions. */
function describe({ query, rows }: QueryRows, versions: string[]): Block[] {
  const answers = rows.filter(({ version }) => versions.includes(version))
    .map(({ version, answer }) => `${version}: ${answer ?? "(the call failed)"}`);
  const lines = new Set([
    ...inputParts(inputOf(query)).slice(-1).map(({ name, text }) => `${name}: ${text}`),
    ...truthsOf(query).map((truth) => `expected: ${truth}`),
    ...answers,
  ]);
  return [
    heading(`Worse on query ${query.id}`),
    list([...lines].map((line) => oneLine(truncate(line, TEXT_LENGTH)))),
  ];
}
