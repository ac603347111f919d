// A wordy answer must score as its terse twin does, or a prompt would win by its style.
import { check } from "./_test_check.ts";

Deno.test("an answer stands through the explanation that follows it", () => {
  check({ question: "A metal?\nA. wood\nB. iron\nC. glass\nD. wool", ground_truth: "B" }, {
    right: [
      "Answer: B\n\nMany think the answer is A, but wood is no metal.",
      "The answer is B. If it had asked for a plant, the answer would be A.",
      "If we go by conduction, the answer would be B.",
      "(B) iron\n\n(A) is a plant.\n(C) is a ceramic.",
      "**Wood** grows, **iron** rusts and **glass** breaks.\n\nThus (B).",
      "Wood grows. Iron rusts. Glass breaks. The metal is the iron.",
    ],
    wrong: ["Iron rusts. But the real metal is the glass."],
  });
  check("18", {
    right: ["She makes $18.\n\nHere's the breakdown:\n- 3 + 4 = 7 used\n- 9 left"],
    wrong: ["She makes $18.\n\nHere's the breakdown:\n- 9 left\nSo she makes $20."],
  });
  check("Steven Spielberg", {
    right: ["Spielberg made it. So it was his first hit.", "Spielberg.\n\n**It won three Oscars**"],
    wrong: ["Spielberg made E.T. So it was Lucas.", "It was Lucas, not Steven Spielberg."],
  });
});

Deno.test("of a closing sentence's numbers, the result is the answer", () => {
  check("70", {
    right: [
      "She spent 130.\n200 - 130 = 70\nThat left a 70 dollar gain against 130 spent.",
      "So 70 of the 90 came.",
      "Por lo tanto, gana 70 dólares en 30 días.",
      "答：她30天赚70美元。",
      "Answer: 60 red + 10 blue = 70",
    ],
    wrong: ["60 + 10 = 70. Selling the 70 eggs earns her 140."],
  });
});

Deno.test("a number is in the unit that the question asks for", () => {
  check({ question: "How many minutes does it take?", ground_truth: "90" }, {
    right: ["90", "It takes 2 stops and 1.5 hours, which is 90 minutes.", "1 hour and 30 minutes"],
    wrong: ["90 hours", "90 minutes and 30 seconds"],
  });
  check("-10", { right: ["10 degrees below zero"] });
  check("2", { wrong: ["\\boxed{\\frac{\\sqrt{3}}{2}}"] });
});

Deno.test("a choice may be made in the reply's own words", () => {
  const choices = ["It is less dense than water.", "It is more dense than water."];
  check({ choices, ground_truth: "A" }, {
    right: ["Ice floats because it's less dense than liquid water."],
    wrong: ["Ice is more dense than liquid water."],
  });
  check({ question: "Can penguins fly?", ground_truth: "no" }, {
    right: ["Penguins cannot fly.", "不能。"],
    wrong: ["Penguins can fly.", "It is not clear whether penguins fly."],
  });
});

Deno.test("a label is whole, in any of its spellings", () => {
  const truths = ["top_up", "PlayMusic", "PlayMusic", "contradiction", "contradiction"];
  check("top_up", { truths, right: ["TopUp"], wrong: ["top_up_reverted"] });
  check("PlayMusic", {
    truths,
    right: ["play_music", "PlayMusic, with no top_up or contradiction"],
  });
  check("contradiction", { truths, right: ["It contradicts the premise."] });
});

Deno.test("of two that the question offers, the one put forward counts", () => {
  check({ question: "Who is older, Ann Lee or Bo Kim?", ground_truth: "Bo Kim" }, {
    right: [
      "Bo Kim is older than Ann Lee.",
      "Ann Lee is younger than Bo Kim.",
      "Ann Lee was born in 1970. Bo Kim was born in 1960. Bo Kim is older.",
    ],
    wrong: ["Ann Lee is older than Bo Kim.", "Bo Kim is 40 and Ann Lee 50. So Ann Lee is older."],
  });
});

Deno.test("a name keeps its numeral or letter, and may be shortened", () => {
  check("World War II", { right: ["WWII", "The Second World War"], wrong: ["World War I", "2"] });
  check("United States", { right: ["The U.S.", "USA"], wrong: ["UK"] });
  check("Vitamin A", { wrong: ["Vitamin C is a nutrient."] });
  check("O negative", { right: ["Type O negative"] });
  check({ question: "Which ocean?", ground_truth: "the Pacific Ocean" }, { right: ["Pacific"] });
});

Deno.test("a formula's terms and solutions come in any order, but not a point's", () => {
  check("x^2+2x+1", { right: ["1 + 2x + x^2"], wrong: ["1 - 2x + x^2"] });
  check("-2, 1", { right: ["\\boxed{1, -2}", "x = 1 or x = -2"], wrong: ["\\boxed{1}", "2, -1"] });
  check("(1, 2)", { wrong: ["(2, 1)"] });
  check("2\\sqrt{3}", { right: ["It is $2\\sqrt3 \\approx 3.46$.", "2\\sqrt{3} \\text{ cm}"] });
  check("(-\\infty, 3]", { right: ["\\boxed{x \\in (-\\infty, 3]}"] });
});

Deno.test("a list's items may each have a remark", () => {
  check({ question: "Order Mars, Venus and Earth.", ground_truth: "Venus, Earth, Mars" }, {
    right: ["1. **Venus** – 108 million km\n2. **Earth**: ours\n3. **Mars** (the red one)"],
  });
});

Deno.test("JSON is the object shaped like the truth, and calls may come one by one", () => {
  const json = '{"name": "Ana", "age": 31, "tags": ["a"]}';
  check(json, {
    right: [`${json}\nWith no tags, write {"tags": []}.`, `{"reasoning": "…", "answer": ${json}}`],
  });
  const [a, b] = ["Oslo", "Rome"].map((town) => `{"name":"rain","arguments":{"town":"${town}"}}`);
  const tagged = (...calls) => calls.map((call) => `<tool_call>${call}</tool_call>`).join("\n");
  check(`[${a},${b}]`, { right: [tagged(b, a), `${a}\n${b}`], wrong: [tagged(a), tagged(a, a)] });
  check(a, { right: [tagged(a)], wrong: [tagged(b, a)] });
});
