import assert from "node:assert/strict";
import * as fc from "fast-check";
import { passagesOf } from "./passages.ts";

const inView = (...given) =>
  passagesOf(...given).filter(({ bears }) => bears).map(({ text }) => text.trim());

Deno.test("the sentences that an answer draws on stay in view, whether it is true to them or not", () => {
  const filler = "The shop is made of pine. ".repeat(20);
  const facts = ["Refunds take nine days.", "Parcels leave from Oslo harbour."];
  const context = [filler, facts[0], filler, facts[1], filler].join(" ");
  assert.deepEqual(inView(context, ["A refund takes two days."]), [facts[0]]);
  assert.deepEqual(inView(context, ["Refunds take nine days, and parcels leave Oslo."]), facts);
  assert.equal(passagesOf(context, ["Nobody knows."]), undefined);
  assert.equal(passagesOf(facts.join(" "), facts), undefined);
});

Deno.test("Chinese and JSON are cut into passages too", () => {
  const filler = "商店是用松木建的。".repeat(50);
  assert.deepEqual(inView(`${filler}退款需要九天。${filler}`, ["大约两天退款"]), [
    "退款需要九天。",
  ]);
  const rooms = Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`room ${n}`, "empty"]));
  assert.deepEqual(inView(JSON.stringify({ ...rooms, parking: "garage" }), ["A garage."]), [
    '"parking":"garage"}',
  ]);
});

Deno.test("the passages are the whole context", () => {
  const words = fc.array(
    fc.constantFrom("oak", "elm ", "ash. ", "\n", "。", '"k":', ", ", "fir "),
    { minLength: 300 },
  );
  fc.assert(
    fc.property(words, (own) => {
      const context = `${own.join("")} Yew. ${own.join("")}`;
      assert.equal(passagesOf(context, ["yew"]).map(({ text }) => text).join(""), context);
    }),
    { seed: 1, numRuns: 30 },
  );
});
