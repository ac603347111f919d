import assert from "node:assert/strict";
import * as fc from "fast-check";
import { correctnessFor } from "./correctness.ts";

// All examples are model-written.

function setOf(truths, match = "auto") {
  const queries = truths.map((truth, i) => ({
    id: `q${i}`,
    ...typeof truth === "string" || Array.isArray(truth) ? { ground_truth: truth } : truth,
  }));
  const correctness = correctnessFor(queries, { match });
  const at = (i, answer) => correctness.score({ query: queries[i], answer });
  return { ...correctness, queries, at };
}

/** Code must score `right` 1 and `wrong` 0, and leave `open` alone. `others` fill the set. */
function check(truth, { right = [], wrong = [], open = [], others = [] }) {
  const { at } = setOf([truth, ...others]);
  const found = { right: [], wrong: [], open: [] };
  for (const answer of [...right, ...wrong, ...open]) {
    const { value, details } = at(0, answer);
    found[details.by !== "code" ? "open" : { 0: "wrong", 1: "right" }[value]].push(answer);
  }
  assert.deepEqual(found, { right, wrong, open });
}

const CLASSES = ["Billing", "billing", "unknown", "unknown", "refund", "refund"];

Deno.test("a number is code's where it is marked or bare, and equal or far off", () => {
  check("1200", {
    right: [
      "1,200.00",
      "$1200",
      "So the answer is **1200**.",
      "$$\\boxed{1200}$$",
      "6 * 200\n#### 1200",
    ],
    wrong: ["1500", "Answer: 35", "0", "A: 2/3", ""],
    open: [
      "It is 1200.",
      "Answer: 1200 or 35",
      "The answer is 35.\nWait, it is 1200.",
      "1200 million",
    ],
  });
  check("3/7", {
    right: ["\\frac{3}{7}", "6/14"],
    wrong: ["7/3"],
    open: ["0.43", "1\\frac{3}{7}"],
  });
  check("12 / 3 = 4, and 4 + 10 = 14.\n#### 14", { right: ["14"], wrong: ["#### 40"] });
  check("It has $\\boxed{14}$ pens.", { right: ["14"] });
  check("12345678901234567890", { open: ["12345678901234567891"] });
});

Deno.test("a number that differs by rounding, scale, sign or unit is not plainly another", () => {
  check("47", {
    open: ["46.8", "48", "47%", "0.47", "47,000", "-47", "47 litres", "'47'", "47,0"],
  });
  check("1.3", { open: ["1.274"], wrong: ["1.5"] });
  check("2", { open: ["2.4"], wrong: ["3"] });
  check("5 kg", { right: ["5kg"], wrong: ["7 kg"], open: ["5", "5000 g", "11 lb"] });
  check("€29", { right: ["29"], open: ["$29"] });
});

Deno.test("an option is code's by its letter or its whole text", () => {
  check({ choices: ["tin", "iron", "lead"], ground_truth: ["iron", "B"] }, {
    right: ["B", "(b)", "Iron.", "B. iron", "Option A ignores rust, so the answer is B."],
    wrong: ["C", "lead", "Answer: A, B"],
    open: ["Not B", "B or C", "B. tin", "D", "I'd go with B, a sound option."],
  });
  check({ choices: ["B", "A"], ground_truth: ["B", "A"] }, { open: ["A", "B"] });
  check({ question: "Which?\n(A) tin\n(B) iron", ground_truth: "(B)" }, {
    right: ["iron"],
    wrong: ["A"],
  });
  check({ choices: ["a1", "b1", "c1"], ground_truth: "A, C" }, {
    right: ["C and A"],
    wrong: ["A"],
  });
  check("c", { open: ["C"] });
});

Deno.test("a label is code's where the set knows it, and yes or no anywhere", () => {
  check("not_spam", {
    others: ["spam", "spam", "not_spam"],
    right: ["Not spam.", "Label: `not_spam`", '{"reason": "It is a bill.", "label": "not_spam"}'],
    wrong: ["**SPAM**"],
    open: ["ham", "This isn't spam.", "spam or not_spam"],
  });
  check("True", { right: ["yes", "Да."], wrong: ["No"], open: ["No doubt", "'False'"] });
});

Deno.test("a date is code's where it has one reading", () => {
  check("2024-03-04", {
    right: ["4 March 2024", "Mar 4th, 2024"],
    wrong: ["April 3, 2024"],
    open: ["03/04/2024", "2024"],
  });
});

Deno.test("free text is equal only character for character, and is never plainly wrong", () => {
  const sql = "SELECT name FROM members WHERE age < 30";
  check(sql, { right: [` ${sql}\n`, "```sql\n" + sql + "\n```"], open: [sql.replace("<", ">")] });
  check("Marie Curie", {
    right: ["The answer is Marie Curie."],
    open: ["marie curie", "Curie", "Newton"],
  });
  check("Priority: high\nCategory: billing", { open: ["Priority: low\nCategory: billing"] });
  check("\\boxed{2} or \\boxed{3}", { open: ["3"] });
  check("'fox.red'", { open: ["'red.fox'", "fox.red"] });
  check("{1: 5, 2: 6}", { open: ["{5: 1, 6: 2}"] });
  check("3k + (-8)", { open: ["The answer is 3k - 8."] });
});

Deno.test("one of several truths is enough, and a wrong answer must differ from them all", () => {
  check(["1907", "2016"], {
    right: ["2016", "['1907', '2016']"],
    wrong: ["12"],
    open: ["['2016']"],
  });
  check(["4", "four inches"], { right: ["4"], open: ["7"] });
});

Deno.test("JSON is code's where the answer has one value of the truth's shape", () => {
  check('{"from": "Oslo", "to": "Bergen"}', {
    right: ['Here: {"to": "Bergen", "from": "Oslo"}'],
    wrong: ['{"from": "Bergen", "to": "Oslo"}'],
    open: [
      "From Oslo to Bergen",
      '{"trip": "Oslo to Bergen"}',
      '{"from": "Oslo"} or {"from": "Bergen"}',
    ],
  });
  check('{"id": 12345678901234567890}', {
    right: ['{"id":12345678901234567890}'],
    wrong: ['{"id": 12345678901234567891}', 'Here: {"id": 12345678901234567891}'],
  });
  check("[1, 2, 3]", {
    right: ["[1,2,3]"],
    wrong: ["[1, 2, 4]"],
    open: ["[3, 2, 1]", "Not [1, 2, 3]"],
  });
});

Deno.test("tool calls come in any order, and are all right or wrong", () => {
  const [rain, time] = ["rain", "time"].map((name) =>
    JSON.stringify({ name, arguments: { town: "Oslo" } })
  );
  check(`[${rain}, ${time}]`, {
    right: [`[${time}, ${rain}]`, `<tool_call>${time}</tool_call><tool_call>${rain}</tool_call>`],
    wrong: [rain, `[${rain}, ${time.replace("Oslo", "Rome")}]`],
  });
});

Deno.test("a bare refusal is code's, and is right only where the truth refuses", () => {
  check("I don't know", { right: ["Не знаю"], open: ["Ana", "I don't know who it is."] });
  check("None", { open: ["N/A"] });
  check("8", { wrong: ["I don't know."], open: ["I don't know. Perhaps 8?"] });
  assert.equal(setOf(["8", {}]).at(1, "Не знаю").applies, false);
});

Deno.test("word overlap gives nothing for echoing the question, and little for a list of all", () => {
  const question = "Did the bakery's delivery costs rise between spring and autumn?";
  const echo = setOf([{
    question,
    ground_truth: "The bakery's delivery costs did rise, because of fuel.",
  }]);
  assert.equal(echo.at(0, `To tell that, one would compare two ledgers. ${question}`).value, 0);
  assert.equal(echo.at(0, "Fuel made them go up.").value, 1);

  const names = Array.from(
    { length: 60 },
    (_, i) => `Name${"abcdef"[i % 6]}${"klmnopqrtu"[Math.floor(i / 6)]}`,
  );
  const { at } = setOf(names);
  assert.ok(names.every((_, i) => at(i, names.join(", ")).value < 0.1));
  assert.equal(at(0, `It was ${names[0]}.`).value, 1);

  const sorting = setOf([{ question: "Sort: fig pear apple", ground_truth: "apple fig pear" }]);
  assert.deepEqual(
    ["Apple, fig, pear", "apple pear fig"].map((text) => sorting.at(0, text).value),
    [1, 0],
  );
});

Deno.test("word overlap gives nothing where a sign was replaced", () => {
  const score = (truth, answer) => setOf([truth]).at(0, answer).value;
  const replaced = [["age > 30", "age < 30"], ["x = y", "x != y"], ["m + n", "m - n"]];
  for (const [truth, answer] of [...replaced, ["$17", "It is €17."]]) {
    assert.equal(score(truth, answer), 0, answer);
  }
  assert.deepEqual([score("$17", "It is 17 dollars."), score("age > 30", "so age > 30")], [1, 1]);
});

Deno.test("word overlap takes the one choice that an answer names, and gives no score for several", () => {
  const values = (truths, answers) => answers.map((answer) => setOf(truths).at(0, answer).value);
  const question = { choices: ["tin", "iron"], ground_truth: ["iron", "B"] };
  assert.deepEqual(
    values([question], [
      "I'd go with B.",
      "It must be tin.",
      "A is soft, which leaves B.",
      "Tin or iron.",
    ]),
    [1, 0, null, null],
  );
  assert.deepEqual(
    values(["top_up", "top_up_failed", "card_lost"], [
      "It is a top up.",
      "The top up failed.",
      "A top up, or a lost card.",
    ]),
    [1, 0, null],
  );
  assert.deepEqual(values(["] ]", "] ]", ")", ")"], ["] )", "We must close two of them: ] ]"]), [
    0,
    null,
  ]);
  assert.deepEqual(values(["-8"], ["It comes to **-8**.", "It comes to 8."]), [1, 0]);
  assert.deepEqual(values(["서울"], ["수도는 서울입니다."]), [1]);
});

Deno.test("with no judge, a disclaimer is no refusal where the right answer follows", () => {
  const { at } = setOf(["Federer"]);
  assert.equal(at(0, "I do not have access to live data. It was Federer.").value, 1);
  assert.equal(at(0, "I don't know if it was Federer.").value, 0);
});

Deno.test("the description names the kinds, and each reason what was taken", () => {
  const mixed = setOf(["3", "4", "(B)", "Paris"]);
  assert.match(mixed.description, /^numbers 50%, options 25%, free text 25%: .* word overlap$/);
  assert.deepEqual(mixed.at(0, "1 + 1 = 2. So the answer is 3."), {
    value: 1,
    reason: 'took "3.", compared as text with "3"',
    details: { by: "code" },
  });
  assert.deepEqual(mixed.details, ["by"]);
});

Deno.test("a query that comes once for each answer does not make its truth a label", () => {
  const queries = ["Paris", "Rome"].map((ground_truth) => ({ id: ground_truth, ground_truth }));
  assert.match(
    correctnessFor([...queries, ...queries], { match: "auto" }).description,
    /^free text:/,
  );
});

Deno.test("a classifier's scores name the class expected and the class given", () => {
  for (const match of ["auto", "exact"]) {
    const given = (answer) => setOf(CLASSES, match).at(1, answer).details.given;
    assert.equal(setOf(CLASSES, match).at(1, "**Refund**").details.expected, "Billing");
    assert.deepEqual(["**Refund**", "It asks for a refund.", "billing"].map(given), [
      "refund",
      "refund",
      "Billing",
    ]);
    for (const answer of ["Shipping", "I don't know."]) {
      assert.equal(given(answer), "(none)");
    }
  }
  assert.equal(setOf([..."111555"]).at(0, "Answer: 5").details.given, "5");
});

Deno.test("a large set's rare class and rare JSON truth are known", () => {
  const many = Array.from({ length: 30_000 }, (_, i) => i % 2 ? "spam" : "ham");
  assert.equal(setOf([...many, "unknown"]).isChoice("Unknown", {}), true);
  assert.deepEqual(setOf([...many, '{"a": 1, "b": 2}']).details, [
    "by",
    "expected",
    "given",
    "fields",
  ]);
});

Deno.test("a class or an option that sounds like a refusal is an answer", () => {
  const { at, isChoice } = setOf(CLASSES);
  assert.deepEqual(
    ["Unknown.", "Label: unknown", "I don't know"].map((text) => isChoice(text, {})),
    [true, true, false],
  );
  assert.deepEqual([at(2, "Unknown").value, at(0, "Unknown").details.given], [1, "unknown"]);
  check({ choices: ["Ana", "Not enough information"], ground_truth: "B" }, {
    right: ["Not enough information."],
  });
  assert.equal(setOf(["I don't know", "I don't know", "8"]).isChoice("I don't know", {}), false);
});

Deno.test("JSON has its fields scored", () => {
  const truth = '{"name": "Ana", "items": [{"n": 1}, {"n": 2}]}';
  const { at, details } = setOf([truth, "Paris"]);
  assert.deepEqual(details, ["by", "fields"]);
  const score = at(0, 'Here: {"name": "Ana", "items": [{"n": 1}, {"n": 3}]}');
  assert.deepEqual([score.value, score.details.fields], [2 / 3, '{"name":1,"items[].n":0}']);
  assert.deepEqual(at(0, "I can't help with that.").details, {
    by: "code",
    fields: '{"name":0,"items[].n":0}',
  });
});

Deno.test("the named matches find the final answer, and the final truth", () => {
  for (const match of ["keywords", "exact", "rouge"]) {
    const { at } = setOf(["4 + 10 = 14 pens.\n#### 14"], match);
    for (
      const answer of ["4 and 10 give \\boxed{14}.", "<answer>14</answer>", "So the answer is 14."]
    ) {
      assert.equal(at(0, answer).value, 1, `${match}: ${answer}`);
    }
    assert.equal(at(0, "4 + 10 = 14, and 14 + 4 = 18.\n#### 18").value, 0);
  }
});

Deno.test("any answer scores from 0 to 1, and the truth itself 1 by code", async () => {
  const text = fc.oneof(
    fc.string({ minLength: 1 }),
    fc.string({ unit: "grapheme", minLength: 1 }),
    fc.json(),
  )
    .map((each) => each.trim()).filter(Boolean);
  await fc.assert(
    fc.property(text, text, (truth, answer) => {
      const { at } = setOf([truth]);
      assert.deepEqual([at(0, truth).value, at(0, truth).details.by], [1, "code"]);
      return at(0, answer).value >= 0 && at(0, answer).value <= 1;
    }),
    { seed: 1, numRuns: 300 },
  );
});

Deno.test("a long run of repeats is scored", () => {
  const { at, queries } = setOf([
    "18",
    "B",
    "no",
    "2024-01-31",
    "x^2",
    '{"a":1,"b":2}',
    "Ana Ruiz",
  ]);
  for (const unit of [":00", "\\boxed{", " ", "<answer>", "answer: "]) {
    queries.forEach((_, i) => assert.ok(at(i, `1${unit.repeat(2e5 / unit.length)}x`).value < 0.5));
  }
});
