/** A query's own assertions, as promptfoo means them: on the whole answer, and all must hold. */
import type { Assertion, Query } from "../records.ts";
import { quote } from "../tables/cells.ts";
import { type JsonCheck, jsonCheck } from "./json_schema.ts";
import { rubricScore } from "./judges/llm.ts";
import type { AskJudge, Sample, Score } from "./scorer.ts";

const PASS_MARK = 0.5;

export function rubricsOf({ __assertions = [] }: Query): Assertion[] {
  return __assertions.filter(({ type }) => type === "llm-rubric");
}

/** Such as `not-contains: "sorry"`. */
function describeAssertion({ type, not, value }: Assertion): string {
  return `${not ? "not-" : ""}${type}${value ? `: ${quote(value)}` : ""}`;
}

/** Compiles the schemas first, so that a broken one is refused before any call. */
export async function assertionScorer(
  queries: Query[],
): Promise<(sample: Sample, ask: AskJudge) => Promise<Score>> {
  const jsonChecks = new Map<unknown, JsonCheck>();
  for (const { id, __assertions = [] } of queries) {
    for (const { type, value } of __assertions) {
      if (type !== "is-json" || jsonChecks.has(value)) continue;
      const schema = value ? JSON.parse(value as string) : {};
      jsonChecks.set(value, await jsonCheck(schema, `The is-json of query ${id}`));
    }
  }

  function holds({ type, value }: Assertion, answer: string): boolean {
    const [text, texts] = [value as string, value as string[]];
    switch (type) {
      case "contains":
        return answer.includes(text);
      case "icontains":
        return answer.toLowerCase().includes(text.toLowerCase());
      case "contains-any":
        return texts.some((each) => answer.includes(each));
      case "contains-all":
        return texts.every((each) => answer.includes(each));
      case "starts-with":
        return answer.startsWith(text);
      case "regex":
        return new RegExp(text).test(answer);
      case "is-json":
        return !jsonChecks.get(value)!(answer);
      default:
        return answer === text;
    }
  }

  return async (sample, ask) => {
    const rubrics = rubricsOf(sample.query);
    // Check the code assertions first: an answer that fails one needs no judge call.
    const failed = sample.query.__assertions!
      .find((each) => !rubrics.includes(each) && holds(each, sample.answer) === Boolean(each.not));
    if (failed) {
      return { value: 0, reason: `fails ${describeAssertion(failed)}`, details: { by: "code" } };
    }

    for (const rubric of rubrics) {
      const { value, reason } = await rubricScore(rubric.value as string, sample, ask);
      if (value! >= (rubric.threshold ?? PASS_MARK) !== Boolean(rubric.not)) continue;
      const why = [`fails ${describeAssertion(rubric)}`, reason].filter(Boolean).join(". ");
      return { value: 0, reason: why, details: { by: "judge" } };
    }
    const by = rubrics.length > 0 ? "judge" : "code";
    return { value: 1, reason: "every assertion holds", details: { by } };
  };
}
