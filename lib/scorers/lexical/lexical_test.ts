import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lexicalFaithfulness } from "./lexical.ts";

const judge = (answer, context, question) =>
  lexicalFaithfulness({ answer, context, query: { id: "1", question } });

const EXAMPLES = [{
  context: "The bridge over the Tagus is 300 m long and was opened in 1966 by the mayor. " +
    "It is open to cyclists. Lorries are not allowed. It is run by Help.",
  faithful: [
    "300 m",
    "**Tagus**",
    "Help",
    "According to the context, the bridge is 300 m long [1].",
    "The mayor opened the bridge in 1966.",
    "Lorries aren't allowed.",
    "1. It is open to cyclists.\n2. Lorries are not allowed.",
  ],
  unfaithful: [
    "The bridge was designed by Ana Ruiz.",
    "Paris",
    "...",
    "The bridge over the Tagus is 300 m long and was opened in 1967 by the mayor.",
    "The bridge over the Douro is 300 m long.",
    "It is not open to cyclists.",
    "Lorries are allowed.",
    "I love it, my uncle walks there every day.",
  ],
}, {
  context: "Мост через Волгу открыли в 1966 году. Его длина 1,5 км. Проезд грузовиков не разрешён.",
  faithful: ["В 1966 году.", "Длина моста 1.5 км.", "Волга"],
  unfaithful: [
    "Мост спроектировала Анна Руис.",
    "Его длина 2,5 км.",
    "Проезд грузовиков разрешён.",
  ],
}, {
  context: "这座大桥全长300米，于1966年通车。卡车不可以通行。",
  faithful: ["300米", "根据上下文，大桥于1966年通车。"],
  unfaithful: ["大桥由安娜设计。", "这座大桥全长500米。", "卡车可以通行。"],
}];

Deno.test("supported answers score near 1, and unsupported ones under 0.5", () => {
  for (const { context, faithful, unfaithful } of EXAMPLES) {
    assert.deepEqual(faithful.filter((answer) => !(judge(answer, context).value > 0.85)), []);
    assert.deepEqual(unfaithful.filter((answer) => !(judge(answer, context).value < 0.5)), []);
  }
});

Deno.test("an unsupported statement is low, even in the question's words, and is explained", () => {
  const { value, reason } = judge(
    "The bridge was designed by Ana Ruiz.",
    "The bridge is 300 m long.",
    "Who designed the bridge?",
  );
  assert.ok(value < 0.1);
  assert.equal(reason, "not in the context: Ana, Ruiz, designed");
});

Deno.test("a long quotation scores 1, and saying it again gains nothing", () => {
  const { context } = EXAMPLES[0];
  assert.equal(judge(context, context).value, 1);
  const invented = "Ana Ruiz designed the bridge.";
  const padded = invented + " It is open to cyclists.".repeat(20);
  assert.ok(judge(padded, context).value < 0.5);
});

Deno.test("a bare yes or no gets no score", () => {
  assert.equal(judge("Yes.", EXAMPLES[0].context).value, null);
});

Deno.test("any text scores within 0 to 1, the same each time", async () => {
  const text = fc.oneof(fc.string(), fc.lorem(), fc.string({ unit: "grapheme" }));
  await fc.assert(
    fc.property(text, text, (answer, context) => {
      const { value } = judge(answer, context);
      return value >= 0 && value <= 1 && judge(answer, context).value === value;
    }),
    { seed: 1 },
  );
});
