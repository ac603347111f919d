import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lexicalFaithfulness } from "./lexical.ts";

const judge = (answer, context, question) =>
  lexicalFaithfulness({ answer, context, query: { id: "1", question } });

const CAFE = {
  name: "Café Luna",
  city: "Fresno",
  state: "CA",
  hours: { Monday: "9:0-17:30" },
  OutdoorSeating: true,
  TakeOut: true,
  WiFi: "no",
  Music: null,
  parking: { valet: false, street: true },
  pie: { in_stock: false },
  reviews: [{ date: "2022-03-04 19:18:59", text: "Busy.\nLiked the soup." }],
};
const AS_PYTHON = JSON.stringify(CAFE).replaceAll('"', "'").replaceAll("true", "True")
  .replaceAll("false", "False").replaceAll("null", "None");

const EXAMPLES = [
  {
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
  },
  {
    context:
      "Мост через Волгу открыли в 1966 году. Его длина 1,5 км. Проезд грузовиков не разрешён.",
    faithful: ["В 1966 году.", "Длина моста 1.5 км.", "Волга"],
    unfaithful: [
      "Мост спроектировала Анна Руис.",
      "Его длина 2,5 км.",
      "Проезд грузовиков разрешён.",
    ],
  },
  {
    context: "这座大桥全长300米，于1966年通车。卡车不可以通行。",
    faithful: ["300米", "根据上下文，大桥于1966年通车。"],
    unfaithful: ["大桥由安娜设计。", "这座大桥全长500米。", "卡车可以通行。"],
  },
  {
    context: "The United Nations runs a take-out stall with WiFi. It closes at 5 p.m. " +
      "Lunch is from 1 to 3 pm.",
    faithful: [
      "UN",
      "The UN runs a takeout stall with Wi-Fi.",
      "It closes at 17:00.",
      "It closes at 5.",
      "Lunch is from 1 pm to 3 pm.",
      "Here is a summary of the article in 12 words:\nIt closes at 5:00 PM.",
    ],
    unfaithful: ["The EU runs a stall.", "It closes at 5 am.", "It closes in 12 words."],
  },
  ...[JSON.stringify(CAFE), JSON.stringify(CAFE, null, 2), `Found: ${AS_PYTHON}`].map((
    context,
  ) => ({
    context: context.replace("é", "\\u00e9"),
    faithful: [
      context,
      "Café Luna is located in Fresno, California.",
      "CA",
      "It offers outdoor seating and takeout.",
      "It opens on Monday from 9:00 AM to 5:30 PM.",
      "It has outdoor seating, but no Wi-Fi, music or valet parking.",
      "Valet parking is unavailable.",
      "There is no information about music.",
      "The pie is out of stock.",
      "A review of March 4, 2022 liked the soup.",
      '{"OutdoorSeating": true, "valet": false}',
    ],
    unfaithful: [
      "Café Luna is located in Fresno, Texas.",
      "It offers valet parking.",
      "It has no valet parking, but there is Wi-Fi.",
      "It has music.",
      "Dallas",
      "sushi",
      "It does not offer outdoor seating.",
      "Takeout is not available.",
      "The pie is in stock.",
      "It opens on Monday from 9:00 AM to 9:00 PM.",
      "A review of April 4, 2022 liked the soup.",
      "A retired astronaut founded it after winning the lottery.",
      '{"valet": true}',
    ],
  })),
];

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

Deno.test("a number counts against an answer that moves it to another subject", () => {
  const context = "Ruiz paid a fine of 200 euros. The court sat through a long, hot week in the " +
    "old town hall. Silva served 48 months.";
  assert.ok(judge("Ruiz paid a fine of 48 euros.", context).value < 0.9);
});

Deno.test("any record quoted whole scores 1", async () => {
  const word = fc.lorem({ maxCount: 1 });
  const value = fc.oneof(fc.boolean(), fc.constant(null), fc.nat(), fc.lorem());
  await fc.assert(
    fc.property(fc.dictionary(word, value, { minKeys: 2 }), (record) => {
      const text = JSON.stringify({ title: "Luna", ...record });
      return judge(text, text).value === 1;
    }),
    { seed: 1 },
  );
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
