import assert from "node:assert/strict";
import { scaleColumns, scoreMetric } from "../../metrics.ts";
import { inputOf, rowsOf } from "../testdata/experiments.ts";
import { differenceChart } from "./mod.ts";

const svgOf = async (cells, shape) => (await differenceChart(inputOf(rowsOf(cells, shape)))).svg;

Deno.test("a bar ends where the metric's range does, as the verdict's interval does", async () => {
  const svg = await svgOf((_, v) => ({ correctness: v }), { queries: 8 });
  const end = svg.match(/stroke-width="6"[^>]*><line [^>]*x2="([\d.]+)"/)[1];
  assert.equal(end, svg.match(/<circle [^>]*cx="([\d.]+)"/)[1]);
});

const { faithfulness_scale: scale } = scaleColumns([{
  ...scoreMetric("faithfulness", "lexical"),
  floor: 0.2,
}]);

Deno.test("the notes name only what is drawn: a judge's error, and no noise floor of 0", async () => {
  const cells = (_, v) => ({ answer: "Yes, at nine.", faithfulness: v, faithfulness_scale: scale });
  const svg = await svgOf(cells, { rounds: 2 });
  assert.match(svg, /Shaded: .*the judge&#39;s error \(±0\.200\)/);
  const widths = [...svg.matchAll(/<rect (?!class)[^>]*width="([\d.]+)"/g)].map(([, width]) =>
    +width
  );
  assert.ok(Math.max(...widths) > 50);
  assert.doesNotMatch(svg, /Dashed/);
});
