/** A gate as a test: it fails with the verdict and the queries that broke. */
import { AssertionError } from "node:assert";
import { join } from "node:path";
import type { Verdict } from "../stats/verdict.ts";
import { paragraph } from "./blocks.ts";
import type { RunFacts } from "./facts.ts";
import { summaryBlocks } from "./summary.ts";
import { toTerminal } from "./terminal.ts";
import { worstQueryBlocks } from "./wording/changes.ts";

interface Analysed {
  verdict: Verdict;
  facts: RunFacts;
  out: string;
}

/** Throws unless the run is complete and has passed the gate that `require` set. */
export function assertGate(analysis: Analysed): void {
  const message = gateFailure(analysis);
  if (message !== null) throw new AssertionError({ message, stackStartFn: assertGate });
}

export function gateFailure(analysis: Analysed): string | null {
  const { verdict, out } = analysis;
  if (!verdict.gate) {
    return 'There is no gate. Set one in the options, such as require: "not-worse".';
  }
  if (verdict.gate.passed) return null;
  return toTerminal([
    ...summaryBlocks(analysis, { quoteErrors: false }),
    ...worstQueryBlocks(verdict, analysis.facts, verdict.gate.version),
    paragraph(`Report: ${join(out, "report.html")}`),
  ]);
}
