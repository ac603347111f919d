import assert from "node:assert/strict";
import { inputOf, rowsOf } from "../testdata/experiments.ts";
import { differenceChart } from "./mod.ts";

const svgOf = async (cells, shape) => (await differenceChart(inputOf(rowsOf(cells, shape)))).svg;

Deno.test("a bar ends where the metric's range does, as the verdict's interval does", async () => {
  const svg = await svgOf((_, v) => ({ correctness: v }), { queries: 8 });
  const end = svg.match(/stroke-width="6"[^>]*><line [^>]*x2="([\d.]+)"/)[1];
  assert.equal(end, svg.match(/<circle [^>]*cx="([\d.]+)"/)[1]);
});

Deno.test("the notes name only what is drawn: a judge's error, and no noise floor of 0", async () => {
  const cells = (_, v) => ({ faithfulness: v, faithfulness_scale: "lexical 0:1 higher" });
  const svg = await svgOf(cells, { rounds: 2 });
  assert.match(svg, /Shaded: too small to matter \(±0\.050\), and the judge&#39;s error/);
  assert.equal(svg.match(/<rect (?!class)/g).length, 2);
  assert.doesNotMatch(svg, /Dashed/);
});
