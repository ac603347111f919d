/** Whether the gate is passed; and if not, whether it found harm or could not tell. */
import type { Gate, Verdict } from "../../stats/verdict.ts";
import { counted } from "../../text/format.ts";
import { clamped, labelOf, metricFormat } from "../metric_format.ts";
import { failing, shortfallPhrase } from "./checks.ts";
import { clauseOf } from "./reasons.ts";
import { checkLabel } from "./scorecard.ts";

export function gateSentence(gate: Gate, verdict: Verdict): string {
  const { require, version, passed, doubt, possibleLoss, queriesNeeded, marginNeeded } = gate;
  const [format, metric] = [metricFormat(verdict), labelOf(verdict.metric)];
  const [check] = failing(verdict, version);
  const loss = verdict.margin === null ? "a loss" : `a loss of ${format(verdict.margin)}`;
  const options = [
    queriesNeeded !== null && `about ${counted(queriesNeeded, "query")} in all`,
    marginNeeded !== null && clamped(verdict, marginNeeded) === marginNeeded &&
    `a --margin of ${format(marginNeeded)}`,
  ].filter(Boolean);
  const open = verdict.checks.filter(({ status }) => status === "open").length;
  const unseen = (possibleLoss ?? 0) > (verdict.margin ?? 0) + 1e-9;

  const why: Record<Gate["reason"], () => string> = {
    passed: () =>
      ({
        "win": verdict.winner ? "a challenger wins" : "a challenger has a proven gain, and no loss",
        "no-regression": `${loss} in ${metric} is ruled out${
          unseen ? ", as far as this judge can see" : ""
        }`,
        "not-worse": `no harm was ${open > 0 ? "proven" : "found"}. ` +
          (possibleLoss
            ? `It could have missed a loss of up to ${
              format(clamped(verdict, possibleLoss))
            } in ${metric}`
            : `Any loss in ${metric} is ruled out`) +
          (open > 0 ? `, and ${counted(open, "check")} ${open > 1 ? "are" : "is"} open` : ""),
      })[require],
    regression: () => `it found harm. ${version} scores worse than the baseline on ${metric}`,
    broken_check: () => `it found harm. ${version} ${shortfallPhrase(check)}`,
    no_win: () => "no challenger wins. It found no harm, but could not tell that any is better",
    open_check: () => `it could not tell. ${version}'s check "${checkLabel(check)}" is open`,
    in_doubt: () => `it could not tell, as ${clauseOf(doubt!)}`,
    incomplete: () => "it could not tell, as the run ended before its last query",
    invalid_data: () => "it could not tell, as the data cannot be trusted",
    too_small: () =>
      `it could not tell. This set is too small to rule out ${loss}` +
      (options.length > 0 ? `. That would take ${options.join(", or ")}` : "") +
      (marginNeeded === null ? "" : ". For a small set, use --require not-worse"),
  };
  return `--require ${require} ${passed ? "passed" : "failed"}: ${why[gate.reason]()}.`;
}
