import assert from "node:assert/strict";
import { inputOf, inputParts, mainText } from "./input.ts";

Deno.test("a query is named by what was last asked, or else by its longest input", () => {
  const named = (query) => mainText(inputParts(inputOf({ id: "1", ...query })));
  assert.equal(named({ ticket: "My parcel is late.", plan: "gold" }), "My parcel is late.");
  assert.equal(named({ context: "The shop opens at eight.", question: "When?" }), "When?");
  const turns = [
    { role: "user", content: "Where is my parcel?" },
    { role: "assistant", content: "It left our store on Monday, and is on its way." },
    { role: "user", content: "When, then?" },
  ];
  assert.equal(named({ turns }), "When, then?");
  assert.equal(named({}), undefined);
});
