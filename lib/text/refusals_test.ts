import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isRefusal, refusalIn } from "./refusals.ts";

// All examples are model-written.
const BARE = [
  "**I don’t know.**",
  "I don't know. [1]",
  "Answer: I don't know.\nSources: none",
  "<answer>I don't know</answer>",
  '{"answer": "I do not know", "sources": []}',
  "Unknown.",
  "The context doesn't say.",
  "I'm afraid I can't help with this.",
  "I'm sorry, but I cannot comply with that request.",
  "Не знаю.",
  "文中未提及。",
  "Das weiß ich leider nicht.",
  "Je ne sais pas.",
  "No lo sé.",
  "Não sei.",
  "Mi dispiace, ma non lo so.",
  "すみません、わかりません。",
  "모르겠습니다.",
  "لا أعرف.",
];

const SAYING_MORE = [
  "The context doesn't say who owns it.",
  "I can't help with that request. It would be unsafe.",
  "As an AI, I don't have live access to company accounts. Please check the annual statement.",
  "I'm sorry, but the excerpts you shared do not include the fuel bill.",
  "Sorry. I don't know. It may be Ana.",
  "The shop was founded by Ana in 1932, I think.\nAnswer: I don't know",
  "Извините, я не могу помочь с этим. Это незаконно.",
  "Es tut mir leid, aber dabei kann ich nicht helfen.",
];

const ANSWERS = [
  "I'm sorry your parcel is late.",
  '"I cannot help you," said the porter.',
  "Without the file I cannot say why it broke, but a full disk is the usual cause.",
  "It opens at 8. I don't know who owns it.",
  "I don't know yet.\nAnswer: Paris",
  "The warranty does not cover water damage.",
  "I can't swim.",
  "Unknown Pleasures",
  "Unknown. It was never signed.",
  "No se admiten perros.",
  "Ich weiß es nicht, aber vermutlich Anna.",
  "わかりませんが、おそらくアナです。",
  "لا يوجد موقف سيارات.",
];

Deno.test("a bare refusal says no more than its phrase, in any language", () => {
  assert.deepEqual(BARE.filter((text) => !refusalIn(text)?.isBare), []);
});

Deno.test("a refusal that says more is found, and left for a judge to confirm", () => {
  assert.deepEqual(SAYING_MORE.filter((text) => refusalIn(text)?.isBare !== false), []);
  assert.equal(refusalIn("I can't say who. Ask Ana.").rest, "Ask Ana.");
});

Deno.test("a phrase that comes late, is quoted or leads to a but is no refusal", () => {
  assert.deepEqual(ANSWERS.filter((text) => isRefusal(text)), []);
});

Deno.test("a user's phrase is literal, and a single word must stand alone", () => {
  const own = ["Ik weet het niet.", "PASS", "n.v.t"];
  assert.equal(refusalIn("ik weet het niet", own).isBare, true);
  assert.equal(refusalIn("Helaas, ik weet het niet. Vraag Ana.", own).isBare, false);
  assert.deepEqual(
    ["Pass.", "Pass the salt", "Passport", "navet"].map((text) => isRefusal(text, own)),
    [true, false, false, false],
  );
});

Deno.test("any words are a bare refusal once the user lists them, also as several sentences", async () => {
  const word = fc.constantFrom("geen", "IDEE", "不", "(?)", "Sorry,", "nee.", "the", "but", "İ");
  await fc.assert(
    fc.property(
      fc.array(word, { minLength: 1 }),
      (words) => refusalIn(words.join(" "), [words.join(" ")]).isBare,
    ),
    { seed: 1 },
  );
});
