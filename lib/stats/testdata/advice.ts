import assert from "node:assert/strict";
import { decide } from "../../mod.ts";
import { summaryBlocks } from "../../report/summary.ts";
import { toTerminal } from "../../report/terminal.ts";

export function textOf(verdict, facts) {
  return toTerminal(summaryBlocks({ verdict, facts }), { width: 1000 });
}

/** The verdict with its first screen, which must say what the verdict does. */
export function adviceOn(rows, options) {
  const verdict = decide(rows, options);
  const text = textOf(verdict);
  assert.equal(/Switch/.test(text), ![null, verdict.baseline].includes(verdict.recommended));
  assert.doesNotMatch(text, /null|undefined|NaN/);
  return { ...verdict, text };
}
