import assert from "node:assert/strict";
import type { Query } from "../../records.ts";
import { correctnessFor } from "./correctness.ts";

/** Each of `right` must score 1 for `asked`, and each of `wrong` 0. `truths` are the set's others. */
export function check(
  asked: string | Query,
  { right = [], wrong = [], truths = [] }: Record<string, string[]>,
): void {
  const query = { id: "q", ...typeof asked === "string" ? { ground_truth: asked } : asked };
  const others = truths.map((ground_truth, i) => ({ id: `${i}`, ground_truth }));
  const { score } = correctnessFor([query, ...others], { match: "auto" });
  const misses = [wrong, right].flatMap((answers, wanted) =>
    answers.map((answer) => ({ answer, ...score({ query, answer }) }))
      .filter(({ value }) => value !== wanted)
      .map(({ answer, reason }) => `${JSON.stringify(answer)} wants ${wanted}: ${reason}`)
  );
  assert.equal(misses.join("\n"), "");
}
