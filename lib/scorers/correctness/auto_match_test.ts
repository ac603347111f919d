import * as fc from "fast-check";
import { check } from "./_test_check.ts";
import { correctnessFor } from "./correctness.ts";

const METALS = ["wood", "iron", "glass", "wool"];
const OPTION_ANSWERS = {
  right: [
    "B",
    "b)",
    "**B. iron**",
    "Iron.",
    "The metal is iron, since wood and glass do not conduct.",
    "A) wood\nB) iron\nC) glass\nD) wool\n\nB) iron",
    "A. wood – an organic material\nB. iron – a metal ✓\nC. glass – a ceramic",
    "Let's see.\n\n- **A) wood**: no.\n- **B) iron**: an element.\n- **C) glass**: no.\n\nSo it is **B**.",
    "The correct answer is **B) iron**.\n\nWhy not the others?\n- A) wood is organic\n- C) glass is not",
    "The answer is A. Wait, wood is no metal. It's B.",
    "Answer: C\n\nOn second thought, the answer is B. Let me know if you want more!",
    "You might think the answer is A, but it is B.",
    "A metal conducts heat. I would go with B.",
    "B is correct, while A and C are wrong.",
    "Option A is wrong. Option C is wrong. That leaves B.",
    "### Final answer\n\n$\\boxed{\\text{B}}$",
    '{"reasoning": "A is a plant", "answer": "B"}',
    "<reasoning>Not A.</reasoning>\n<answer>B</answer>",
    "B\n\nExplanation: if the answer is A, wood would conduct.",
    "The best option is (B), not (C).",
    "La respuesta correcta es la B.",
    "A resposta correta é a letra B.",
    "Правильный ответ — B.",
    "选项A不对，所以选B。",
    "정답은 B입니다.",
    "Ｂ",
  ],
  wrong: [
    "A or B",
    "B or C",
    "The answer is either (B) or (C).",
    "It could be B. It could also be C.",
    "A, B, C, D",
    "A) wood\nB) iron\nC) glass\nD) wool",
    "Iron or glass.",
    "Not B.",
    "The answer is not B.",
    "B is tempting, but the answer is C.",
    "The answer is B. Actually, no: it is C.",
    "Iron is a metal.\n\nAnswer: none of them",
    "",
  ],
};

Deno.test("an option is read by letter or by text, from a column", () => {
  check({ choices: METALS, ground_truth: ["iron", "B"] }, OPTION_ANSWERS);
});

Deno.test("options are also found in the question", () => {
  const question = "Which is a metal?\nA. wood\nB. iron\nC. glass\nD. wool";
  check({ question, ground_truth: "iron" }, OPTION_ANSWERS);
  check({ question: "A metal? (A) wood (B) iron (C) glass", ground_truth: "(B)" }, {
    right: ["iron"],
    wrong: ["glass"],
  });
  check({ question, ground_truth: "B, C" }, { right: ["C and B"], wrong: ["B", "A, B and C"] });
  check({ choices: ["2", "12", "1.2", "Both A and B"], ground_truth: ["12", "B"] }, {
    right: ["12", "2 × 6 = 12", "\\boxed{12}"],
    wrong: ["2", "1.2", "Both A and B"],
  });
});

Deno.test("a number is the one that the reply arrives at", () => {
  const question = "Hens lay 16 eggs. Jo eats 7 and sells the rest at $2. What does she make?";
  check({ question, ground_truth: "She has 16 - 7 = 9 eggs.\n#### 18" }, {
    right: [
      "She makes $18 from the 16 eggs.",
      "#### Step 1\n16 - 7 = 9\n\n#### Step 2\n9 × 2 = 18\n\nShe makes **$18** by selling 9 eggs.",
      "1. Left: 9 eggs\n2. Income: \\(9 \\times 2 = 18\\)\n\nLet me know if you want 3 more examples!",
      "**$18**\n\nShe has 16 - 7 = 9 eggs left to sell.",
      "She makes 18 dollars (9 eggs at $2).",
      "She makes $18 because she sells 9 eggs.",
      "Answer: She has 16 - 7 = 9 eggs.\nThey bring 9 * 2 = 18.",
      "The answer is 9 * 2 = 18.",
      "The answer is 32. Wait, she eats 7. So it is 18.",
      "So she makes 18. Check: 18 / 2 = 9.",
      "\\[\n\\boxed{\\$18.00}\n\\]",
      "**Final Answer:**\n\\[\n18\n\\]",
      "Eighteen dollars.",
      "The answer is 18, not 32.",
      "The answer is 18. I hope the answer is clear to all 3 of you.",
      "她卖9个鸡蛋，所以赚十八美元。",
      "Итого: 18 долларов.",
    ],
    wrong: [
      "18 or 20",
      "The answer is either 18 or 32.",
      "It might be 18. It might be 20.",
      "9 * 2 = 18, and 18 + 7 = 25.",
      "She makes 18 a day. So in a week she makes 126.",
      "The answer is 18. Sorry, I made a mistake: it is 20.",
      "The answer is -18.",
      "It is not 18.",
      "18/5",
      "18\\sqrt{2}",
      "1.18",
      "18 thousand",
    ],
  });
});

Deno.test("a number is read in any notation", () => {
  for (
    const [truth, right, wrong] of [
      [
        "1500000",
        ["1.5 million", "1,5 Mio. Euro", "150万", "15 lakh", "15,00,000", "1.500.000"],
        [],
      ],
      [
        "1500000",
        ["1.5 \\times 10^{6}", "1.5e6", "1{,}500{,}000", "一百五十万", "１５０００００"],
        ["1.5"],
      ],
      ["250", ["two hundred and fifty", "二百五十", "۲۵۰", "๒๕๐"], ["two hundred"]],
      ["12000", ["1万2千", "12k", "twelve thousand", "12 000"], ["It is 12.000 exactly"]],
      ["-3.5", ["−3,5", "minus 3.5", "-3½", "-\\dfrac{7}{2}", "-$3.50"], ["3.5", "7 - 3.5"]],
      ["1/3", ["0.333", "2/6", "33.33%"], ["0.3", "0.34", "3"]],
      ["0.25", ["25%", ".25", "1/4"], ["25", "0.26"]],
      ["5 kg", ["5", "5,000 g", "5 kilograms"], ["5 g", "5 km", "5 lbs"]],
      ["1234567890123456789", ["It is 1234567890123456789."], ["1234567890123456788"]],
    ]
  ) check(truth, { right, wrong });
});

Deno.test("among open questions, a number may stand anywhere", () => {
  check("23", {
    truths: ["Paris", "Ana Ruiz"],
    right: ["It began in 2017 and ran for 23 episodes, until 2018."],
    wrong: ["It has 22 or 23 episodes.", "It has 230."],
  });
});

Deno.test("a label is the one that the reply gives", () => {
  check("positive", {
    truths: ["positive", "negative", "negative", "neutral", "neutral"],
    right: [
      "Positive.",
      "**Sentiment:** Positive\n\nThe one negative remark is minor.",
      "The review is positive, though it has a negative remark.",
      "Although it starts out negative, the review is positive.",
      "The start is negative. The end is warm. Overall, it is positive.",
      "It is not negative; it is positive.",
      "Of positive, negative and neutral, I would choose positive.",
      '```json\n{"sentiment": "positive", "confidence": 0.9}\n```',
    ],
    wrong: [
      "positive or neutral",
      "positive/negative",
      "Not positive.",
      "Negative. Nothing in it is positive.",
      "There are positive words, but the review is negative.",
      "- positive\n- negative\n- neutral",
      "Its position is unclear.",
    ],
  });
  check("not_spam", {
    truths: ["spam", "spam", "not_spam"],
    right: ["Not spam", "This isn't spam.", "NOT-SPAM"],
    wrong: ["spam", "This is spam."],
  });
  check("card_arrival", {
    truths: ["card_linking", "lost_card", "card"],
    right: ["Intent: card arrival"],
    wrong: ["card_linking", "card"],
  });
});

Deno.test("yes and no are read in any language, but not in passing", () => {
  check("no", {
    right: ["No, it isn't.", "Nein.", "Нет, нельзя.", "不是。", "False", "He lies, so no."],
    wrong: ["Yes, there is no fee.", "There is no doubt that it is.", "Yes or no", "是的"],
  });
  check("True", { right: ["true", "not False = True", "Yes."], wrong: ["That is not true."] });
});

Deno.test("dates and times are read in any form", () => {
  check("2024-03-04", {
    right: ["March 4th, 2024", "am 4. März 2024", "4 марта 2024 г.", "2024年3月4日", "04.03.2024"],
    wrong: ["April 3, 2024", "4 March 2023", "March 4, 2024 or March 5, 2024", "2024"],
  });
  check("03/04/2024", {
    right: ["Today is 03/03/2024, so tomorrow is 03/04/2024."],
    wrong: ["04/03/2024", "Today is 03/04/2024, so tomorrow is 03/05/2024."],
  });
  check("3:30 PM", { right: ["At 15:30.", "3:30 p.m."], wrong: ["3:30 AM", "3:00 PM"] });
});

Deno.test("a list is in order where the question asks for one", () => {
  check({ question: "Sort: pear fig apple", ground_truth: "apple fig pear" }, {
    right: [
      "apple, fig, and pear",
      "Sorted:\n\n1. Apple\n2. Fig\n3. Pear\n\nAnything else?",
      "The words are pear, fig, apple.\nIn order they are apple, fig, pear.",
      "apple fig pear\n\nNote that fig comes before pear.",
    ],
    wrong: ["apple pear fig", "apple fig", "apple fig pear plum", "apple fig fig pear"],
  });
  check("] )", { right: ["])", "So the answer is ] )."], wrong: [") ]", "] ) )"] });
  check({ question: "Name the colours.", ground_truth: "red, green, blue" }, {
    right: ["Blue, red and green."],
  });
});

Deno.test("a formula keeps every sign", () => {
  check("\\frac{\\sqrt{3}}{2}", {
    right: ["So $\\sin x = \\boxed{\\dfrac{\\sqrt 3}{2}}$.", "The value is √3/2.", "sqrt(3)/2"],
    wrong: ["\\frac{\\sqrt{2}}{3}", "3/2"],
  });
  check("x^2 + 1", { right: ["f(x) = x²+1"], wrong: ["x^2 - 1", "2x^2 + 1"] });
});

Deno.test("a name may lose a part, but not have it replaced", () => {
  check("John Quincy Adams", {
    right: ["It was John Adams.", "Not Monroe.\n\n**John Quincy Adams**"],
    wrong: ["Samuel Adams", "John Quincy Jones", "John Quincy Adams or James Monroe"],
  });
  check("Marie Curie", {
    right: ["Curie", "Dr Curie"],
    wrong: ["Pierre Curie", "Marie Antoinette"],
  });
  check("Zürich", {
    right: ["Zurich.", "Bern is the capital. The answer is Zürich."],
    wrong: ["Zürich is larger. The answer is Bern.", "It could be Zürich, Bern or Basel."],
  });
  check("red wine", { wrong: ["white wine"] });
  check("서울", { right: ["수도는 서울입니다."], wrong: ["부산입니다."] });
  check("オーストリア", { right: ["オーストリアです。"], wrong: ["オーストラリアです。"] });
});

Deno.test("tool calls come in any order, and are all right or wrong", () => {
  const call = (name, town) => ({ name, arguments: { town } });
  const calls = [call("rain", "Oslo"), call("rain", "Rome"), call("time", "Oslo")];
  const asOpenAi = ({ name, arguments: given }, id) => (
    { id, type: "function", function: { name, arguments: JSON.stringify(given) } }
  );
  check(JSON.stringify(calls), {
    right: [calls.toReversed(), calls.map(asOpenAi)].map((value) => JSON.stringify(value)),
    wrong: [calls.slice(1), [...calls, calls[0]], calls.with(1, call("rain", "Bern"))]
      .map((value) => JSON.stringify(value)),
  });
});

Deno.test("JSON is found in prose, and a truth of one text is that text", () => {
  check('{"answer": "no", "page": 3}', {
    right: ['Sure [1]! {"page": 3, "answer": "no"} See [2].', 'Answer: {"answer":"no","page":3}'],
  });
  check('{"answer": "Oslo"}', { right: ["It is Oslo.", '{"answer":"Oslo"}'], wrong: ["Bergen"] });
  check({ ground_truth: ["1", "2"] }, { right: ["[1, 2]", "2"], wrong: ["[2, 1]"] });
});

Deno.test("any answer scores from 0 to 1, and the truth itself 1", async () => {
  const piece = fc.constantFrom(
    ..."A b 1 2.5 , . - / ( ) $ \\boxed{ } Answer: or no \n **".split(" "),
    " ",
  );
  const text = fc.oneof(
    fc.string({ unit: "grapheme" }),
    fc.array(piece).map((pieces) => pieces.join("")),
  );
  await fc.assert(
    fc.property(text, text.filter((truth) => truth.trim() !== ""), (answer, ground_truth) => {
      const query = { id: "q", ground_truth };
      const { score } = correctnessFor([query], { match: "auto" });
      const { value } = score({ query, answer });
      return value >= 0 && value <= 1 && score({ query, answer: ground_truth }).value === 1;
    }),
    { seed: 1, numRuns: 500 },
  );
});
