/** What is said where a gain is likely but not proven, and which queries are named. */
import assert from "node:assert/strict";
import { decide } from "../mod.ts";
import { seededRandom } from "./random.ts";
import { adviceOn, textOf } from "./testdata/advice.ts";
import { apart, assertNear, paired } from "./testdata/rows.ts";

const half = (q) => q % 2;

/** Of 50 queries, v2 mends seven and breaks three. */
const likelier = (q) => q < 14 ? 1 : q < 20 ? 0 : half(q);
const rows = paired(50, half, likelier);

Deno.test("a likely gain is the better bet, with its chance, its risk and what would prove it", () => {
  const { outcome, winner, recommended, bet, comparisons: [{ chance, p }], text } = adviceOn(rows);
  assert.deepEqual([outcome, winner, recommended, bet], ["inconclusive", null, null, "v2"]);
  assertNear(chance, 1 - p / 2);
  assert.match(text, /^v2 is the better bet \(86%\), but not proven/);
  assert.match(text, /A wrong bet could lose up to 0.06\d. About \d+ more queries would settle/);
  assert.doesNotMatch(text, /wins|one try in six/);
});

Deno.test("the chance is the same from either side, and a likely loss is called one", () => {
  const reversed = adviceOn(rows, { baseline: "v2" });
  assertNear(reversed.comparisons[0].chance + decide(rows).comparisons[0].chance, 1);
  assert.equal(reversed.bet, "v2");
  assert.match(reversed.text, /^Inconclusive: v1 is likely worse/);
});

Deno.test("a bet ignores earlier tries, but says so, and is shared among challengers", () => {
  const later = adviceOn(rows, { earlierTries: 5 });
  assert.deepEqual([later.bet, later.comparisons[0].chance], [
    "v2",
    decide(rows).comparisons[0].chance,
  ]);
  assert.match(later.text, /try 6, .* do not count it as a win/);
  const shared = adviceOn(paired(50, half, likelier, half));
  assert.equal(shared.bet, "v1");
  assert.match(shared.text, /^Inconclusive: no clear difference/);

  const random = seededRandom(1);
  const equals = () => paired(50, ...Array(9).fill(() => Number(random() < 0.6)));
  assert(Array.from({ length: 50 }, equals).filter((set) => decide(set).bet !== "v1").length <= 10);
});

Deno.test("nothing unproven is bet on by whoever may look again, or above a failed gate", () => {
  const look = { number: 5, plannedUnits: 100 };
  for (const options of [{ ongoing: true }, { look }, { require: "win" }]) {
    assert.equal(adviceOn(rows, options).bet, "v1");
  }
  assert.match(adviceOn(rows, { require: "win" }).text, /would be the better bet, but it fails/);
  assert.equal(decide(rows, { require: "not-worse" }).bet, "v2");
});

Deno.test("a bet must survive every stress, the noise floor and the checks", () => {
  const betWith = (cells, ofBaseline = () => ({})) =>
    adviceOn(paired(
      50,
      (q) => ({ faithfulness: half(q), ...ofBaseline(q) }),
      (q) => ({ faithfulness: likelier(q), ...cells(q) }),
    )).bet;
  const lexical = () => ({ faithfulness_scale: "lexical 0:1 higher floor 0.2" });
  assert.equal(betWith(() => ({})), "v2");
  assert.equal(betWith((q) => q > 45 ? { faithfulness: null } : {}), "v1");
  assert.equal(betWith((q) => ({ abstained: Number(q === 0 || q === 2) })), "v1");
  assert.equal(betWith(lexical, lexical), "v1");
  assert.equal(betWith((q) => ({ valid_json: Number(q > 3) }), () => ({ valid_json: 1 })), "v1");

  const inRounds = (wobble) =>
    [1, 2].flatMap((round) =>
      paired(50, () => 0.5 + wobble * (2 * round - 3), () => 0.56).map((row) => ({ ...row, round }))
    );
  assert.deepEqual([0.05, 0.07].map((wobble) => decide(inRounds(wobble)).bet), ["v2", "v1"]);
  assert.match(adviceOn(inRounds(0.07)).text, /v2's lead is within the noise floor/);
});

Deno.test("a cheaper version that is likely no worse is the better bet", () => {
  const side = (cost, score) => (q) => ({ cost, correctness: score(q) });
  const shuffled = (q) => q < 38 ? 1 - half(q) : half(q);
  const { outcome, bet, text } = adviceOn(paired(120, side(2, half), side(1, shuffled)));
  assert.deepEqual([outcome, bet], ["inconclusive", "v2"]);
  assert.match(text, /better bet \(cheaper, and likely no worse\), but not proven/);
  assert.equal(decide(paired(120, side(1, half), side(1, shuffled))).bet, "v1");
});

Deno.test("the queries that moved are counted, and the worst are named", () => {
  const after = (q) => [0.1, 0.4, 0.2, 0.3, 0.9][q] ?? 0.5;
  const { comparisons: [{ changes }], text } = adviceOn(paired(60, () => 0.5, after));
  const [{ better, worse, same, worst }] = changes;
  assert.deepEqual([better, worse, same, worst.map(({ id }) => id)], [1, 4, 55, [
    "q0",
    "q2",
    "q3",
  ]]);
  assert.match(text, /1 got better, 4 got worse .* The worst: q0 \(0.500 to 0.100\), q2/);
  assert.deepEqual(decide(apart(rows)).comparisons[0].changes, []);
});

Deno.test("queries that break on another metric are named too, and a refusal is no gain", () => {
  const { comparisons: [{ changes }], text } = adviceOn(paired(
    60,
    () => ({ faithfulness: 0.5, correctness: 1 }),
    (q) => ({ faithfulness: q < 3 ? 1 : 0.5, correctness: Number(q >= 3), abstained: +(q < 3) }),
  ));
  assert.equal(changes[0].better, 0);
  assert.match(text, /On correctness, .* The worst: q0 .*, q1 .* and q2/);
});

Deno.test("a pairwise verdict gives its wins, losses and ties", () => {
  const share = (q) => q < 22 ? 1 : q < 32 ? 0 : 0.5;
  const side = (of) => (q) => ({ better: of(q), better_scale: "pairwise 0:1 higher" });
  const verdict = decide(paired(40, side((q) => 1 - share(q)), side(share)));
  assert.match(textOf(verdict), /v2 has 22 wins, 10 losses and 8 ties/);
  assert.match(textOf(verdict), /v2 is preferred 65% of the time, a tie counting as half/);
  assert.doesNotMatch(textOf(verdict), /(Mean|on|On|in) better/);
});

Deno.test("where no number of queries would help, the advice is the stress's remedy", () => {
  const side = (cost, score) => (q) => ({ cost, faithfulness: score(q) });
  const { text } = adviceOn(paired(20, side(2, half), side(1, (q) => q < 9 ? null : half(q))));
  assert.match(text, /for now. Run it again to score the missing answers/);
});

Deno.test("a chance that a stress has lowered names that stress", () => {
  const { text } = adviceOn(paired(50, half, (q) => q < 2 ? 1 : q > 47 ? null : half(q)));
  assert.match(text, /Allowing for missing scores, the chance that v2 is the better is 5\d%/);
});

Deno.test("word overlap has a floor by the share that it scored, and the verdict says so", () => {
  const verdictBy = (by) => {
    const side = (correctness) => (q) => ({ correctness, correctness_by: by(q) });
    return decide(paired(200, side(0.5), side(0.64)));
  };
  const [byWords, byHalf, byJudge] = [
    () => "words",
    (q) => half(q) ? "words" : "code",
    () => "judge",
  ]
    .map(verdictBy);
  assert.deepEqual([byWords.reason, byWords.bet], ["judge_floor", "v1"]);
  assert.deepEqual([byHalf.metrics[0].floor * 2, byJudge.winner], [byWords.metrics[0].floor, "v2"]);
  assert.match(textOf(byHalf), /word overlap gave 50% of the correctness .* --judge-model NAME/);
  assert.match(textOf(byHalf, { offline: true }), /drop --match offline/);
  assert.match(textOf(byJudge), /by a judge that nobody has checked/);
});
