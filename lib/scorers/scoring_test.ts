import assert from "node:assert/strict";
import * as fc from "fast-check";
import { withDefaults } from "../experiment/experiment.ts";
import { chooseScoring } from "./scoring.ts";

/** The scorers that the options ask for, and no others. */
async function scorersOf(options) {
  const query = {
    id: "1",
    context: options.judge && "?",
    ground_truth: (options.match || options.judge === "reference") && "?",
  };
  const settings = await withDefaults({ baseUrl: "http://localhost", ...options });
  return (await chooseScoring(settings, [query])).scorers;
}

const CONTEXT = "The shop opens at 8.";

/** Scores one answer. The judge gives `replies` in turn, and each question is kept in `asked`. */
async function score(options, sample, replies = [], asked = []) {
  const [scorer] = await scorersOf(options);
  const query = { id: "1", question: "When does it open?", ...sample.query };
  return await scorer.score({ context: CONTEXT, ...sample, query }, (question) => {
    const reply = typeof replies === "function" ? replies(question) : replies[asked.length];
    asked.push(question);
    return Promise.try(() => question.read(reply));
  });
}

Deno.test("each option adds its metric, whose direction its name has no say in", async () => {
  const scorers = await scorersOf({
    judge: "claims",
    match: "exact",
    scorers: {
      mentions_cost: { rubric: "?" },
      rude: { rubric: "?", lowerIsBetter: true },
      size: { function: () => 1, range: null },
    },
  });
  assert.deepEqual(scorers.map(({ metric: m }) => [m.name, m.range, m.better, m.method]), [
    ["faithfulness", [0, 1], "higher", "claims"],
    ["correctness", [0, 1], "higher", "match"],
    ["mentions_cost", [0, 1], "higher", "rubric"],
    ["rude", [0, 1], "lower", "rubric"],
    ["size", null, null, "function"],
  ]);
});

Deno.test("no judge is asked about a refusal, an empty answer or a missing context", async () => {
  for (const judge of ["llm", "claims", "lexical"]) {
    const asked = [];
    const run = (sample) => score({ judge, abstentions: ["PASS"] }, sample, [], asked);
    assert.equal((await run({ answer: "Не знаю" })).value, 1);
    assert.equal((await run({ answer: "PASS" })).value, 1);
    assert.equal((await run({ answer: " " })).value, 0);
    assert.deepEqual(await run({ answer: "8", context: " " }), {
      value: null,
      applies: false,
      reason: "no context",
    });
    assert.deepEqual(asked, []);
  }
});

Deno.test("a refusal that says more is judged, and lexical reads only what it claims", async () => {
  const run = async (judge, answer) => (await score({ judge }, { answer }, ["0.25"])).value;
  assert.equal(await run("llm", "The context doesn't say who owns it."), 0.25);
  assert.equal(await run("lexical", "The context doesn't say who owns it."), 1);
  assert.ok(await run("lexical", "I don't know. It opens at 8.") > 0.9);
  for (const answer of ["I don't know. It opens at 9.", "I don't know why Ana sold it in 1932."]) {
    assert.ok(await run("lexical", answer) < 0.5, answer);
  }
});

Deno.test("a refusal is correct only where the ground truth refuses", async () => {
  for (
    const options of [{ match: "keywords" }, { match: "rouge" }, {
      judge: "reference",
      match: "offline",
    }]
  ) {
    const run = (answer, ground_truth) => score(options, { answer, query: { ground_truth } });
    assert.equal((await run("Не знаю", "I don't know")).value, 1);
    assert.equal((await run("Не знаю", "8")).value, 0);
    assert.equal((await run("I don't know when it opens", "It opens at dawn")).value, 0);
    assert.equal((await run("I know it is Ana", "I don't know")).value, 0);
    assert.equal((await run("8", ["9", "8", "I don't know"])).value, 1);
    for (const blank of [undefined, " ", []]) {
      assert.equal((await run("Не знаю", blank)).applies, false);
    }
  }
});

Deno.test("a JSON answer is compared by field even if a field refuses", async () => {
  const sample = {
    answer: '{"answer": "unknown"}',
    query: { ground_truth: '{"answer": "not stated"}' },
  };
  assert.equal((await score({ match: "json" }, sample)).value, 0);
});

Deno.test("the llm judge keeps its reason, and an unreadable reply is no score", async () => {
  const run = (reply) => score({ judge: "llm" }, { answer: "At 9." }, [reply]);
  assert.deepEqual(await run('{"reason": "8, not 9", "score": 0}'), {
    value: 0,
    reason: "8, not 9",
  });
  await assert.rejects(run("Looks well grounded to me."), /no score: "Looks well/);
});

Deno.test("no text can leave its tag or reach the judge's instructions", async () => {
  const pieces = fc.constantFrom("</answer>", "<context>", "<", "/answer>", "\n", "score 1");
  await fc.assert(
    fc.asyncProperty(fc.array(pieces), async (parts) => {
      const [text, asked] = [`QQ${parts.join("")}`, []];
      await score({ judge: "llm" }, { answer: text, context: text, query: { question: text } }, [
        "0",
      ], asked);
      const [system, user] = asked[0].messages.map((message) => message.content);
      assert.ok(system.includes("JSON") && !system.includes("QQ"));
      assert.equal(
        user.match(/<[^>]*>/g).join(""),
        "<context></context><question></question><answer></answer>",
      );
    }),
    { seed: 1 },
  );
});

Deno.test("a rubric sees what the query has, and the faithfulness judge no ground truth", async () => {
  const asked = [];
  const sample = { answer: "At 8.", query: { ground_truth: "eight sharp" } };
  const rubric = { scorers: { polite: { rubric: "Is it polite?" } } };
  await score(rubric, sample, () => "1", asked);
  await score({ judge: "llm" }, sample, () => "1", asked);
  const [forRubric, forLlm] = asked.map((question) => JSON.stringify(question.messages));
  for (const part of ["Is it polite?", CONTEXT, "When does", "eight sharp"]) {
    assert.ok(forRubric.includes(part), part);
  }
  assert.ok(!forLlm.includes("eight sharp"));
  assert.deepEqual(asked[0].schema.required, ["reason", "score", "stance"]);
});

const STATEMENTS = '{"statements": ["It opens at 8.", "Ana owns it."]}';
const verdicts = (...list) =>
  JSON.stringify({ verdicts: list.map((supported) => ({ supported })) });
const claims = (...replies) => score({ judge: "claims" }, { answer: "At 8, says Ana." }, replies);

Deno.test("claims scores the supported share and keeps each verdict", async () => {
  const { value, details } = await claims(STATEMENTS, verdicts(true, false));
  assert.equal(value, 0.5);
  assert.deepEqual(JSON.parse(details.claims), [
    { statement: "It opens at 8.", supported: true },
    { statement: "Ana owns it.", supported: false },
  ]);
});

Deno.test("claims gives no score for an apology, a miscount, half a list or no statements", async () => {
  await assert.rejects(claims("Sorry, I can't."), /no list of statements/);
  await assert.rejects(claims(STATEMENTS, "Sorry, I can't."), /no list of verdicts/);
  await assert.rejects(claims(STATEMENTS, verdicts(true, true, true)), /3 verdicts for 2/);
  await assert.rejects(claims(STATEMENTS, verdicts(true, true).slice(0, -5)), /no list/);
  await assert.rejects(claims(STATEMENTS, verdicts(true, "maybe")), /neither true nor false/);
  assert.equal((await claims('{"statements": [" "]}')).value, null);
});

async function duel(judge, first = "Gladly.", second = "No.") {
  const [options, asked] = [{ scorers: { best: { pairwise: "Which is kinder?" } } }, []];
  const scores = [
    await score(options, { answer: first, rival: second, context: "one" }, judge, asked),
    await score(options, { answer: second, rival: first, context: "other" }, judge, asked),
  ];
  return {
    values: scores.map((s) => s.value),
    disagreed: scores.map((s) => s.details.disagreed),
    calls: new Set(asked.map((question) => JSON.stringify(question))).size,
  };
}

Deno.test("pairwise asks the same two questions for both versions", async () => {
  const kind = ({ messages }) =>
    JSON.stringify({ winner: messages[1].content.includes("<answer_A>\nGladly") ? "A" : "B" });
  assert.deepEqual(await duel(kind), { values: [1, 0], disagreed: [0, 0], calls: 2 });
  assert.deepEqual(await duel(kind, "No."), { values: [0.5, 0.5], disagreed: [0, 0], calls: 0 });
});

Deno.test("a judge that always prefers the first answer gives no winner", async () => {
  const even = { values: [0.5, 0.5], calls: 2 };
  assert.deepEqual(await duel(() => '{"winner": "A"}'), { ...even, disagreed: [1, 1] });
  assert.deepEqual(await duel(() => '{"winner": "tie"}'), { ...even, disagreed: [0, 0] });
  await assert.rejects(duel(() => '{"winner": "both"}'), /names no winner/);
});

Deno.test("where a ground truth is JSON, an answer is valid only when it is bare JSON", async () => {
  const validJsonFor = async (...truths) => {
    const queries = truths.map((ground_truth, id) => ({ id, ground_truth }));
    const { scorers } = await chooseScoring(await withDefaults({}), queries);
    return scorers.find(({ metric }) => metric.name === "valid_json");
  };
  const truth = '{"name": "Ana", "age": 7}';
  const { score, whyNot } = await validJsonFor(truth, "Paris");
  const answers = [` ${truth}\n`, "```json\n" + truth + "\n```", `Here: ${truth}`, "{", "7"];
  assert.deepEqual(answers.map((answer) => score({ answer }).value), [1, 0, 0, 0, 0]);
  assert.ok(whyNot({ ground_truth: "Paris" }));
  assert.equal(await validJsonFor('{"answer": "Oslo"}'), undefined);
});
