/** Whether an answer is JSON, and keeps to a JSON Schema. */
import { InputError, messageOf } from "../errors.ts";
import type { Settings } from "../experiment/settings.ts";
import { scoreMetric } from "../metrics.ts";
import { truthsOf } from "../records.ts";
import { jsonIn, parseJson } from "../text/json.ts";
import { asJson } from "./correctness/json_match.ts";
import type { Scorer } from "./scorer.ts";

type ResponseFormat = { json_schema?: { schema?: object } } | undefined;

const BARE_JSON: Scorer = {
  metric: scoreMetric("valid_json", "match"),
  whyNot: (query) => truthsOf(query).some(asJson) ? undefined : "the ground truth is not JSON",
  score({ answer }) {
    if (parseJson(answer) instanceof Object) return { value: 1 };
    const isWrapped = jsonIn(answer) instanceof Object;
    return {
      value: 0,
      reason: isWrapped ? "the JSON has text or a fence around it" : "no valid JSON",
    };
  },
};

/** Returns what is wrong with an answer, or `undefined` if it is valid. */
export type JsonCheck = (answer: string) => string | undefined;

/** Compiles a schema. `where` names it in the error if it is invalid. */
export async function jsonCheck(schema: object, where: string): Promise<JsonCheck> {
  // The two drafts differ in how they spell a tuple.
  const isNewDraft = /"prefixItems"|draft\/20/.test(JSON.stringify(schema));
  const { Ajv } = isNewDraft
    ? { Ajv: (await import("npm:ajv@8.21.0/dist/2020.js")).Ajv2020 }
    : await import("npm:ajv@8.21.0");
  const ajv = new Ajv({ strict: false, validateFormats: false });
  try {
    const validate = ajv.compile({ ...schema, $schema: undefined });
    return (answer) => {
      const value = parseJson(answer);
      if (value === undefined) return "it is not JSON";
      return validate(value) ? undefined : ajv.errorsText(validate.errors, { dataVar: "answer" });
    };
  } catch (error) {
    throw new InputError(`${where} is no valid JSON Schema: ${messageOf(error)}.`);
  }
}

/** The metric `valid_json`: for a schema in `response_format`, or else a JSON ground truth. */
export async function validJsonScorer(
  { params, versions = {} }: Settings,
  hasJsonTruths: boolean,
): Promise<Scorer | undefined> {
  const schemas = Object.values(versions).filter((version) => !version.function && !version.url)
    .map((version) => ({ ...params, ...version.params }.response_format as ResponseFormat))
    .flatMap((format) => format?.json_schema?.schema ?? []);
  if (schemas.length === 0) return hasJsonTruths ? BARE_JSON : undefined;
  // No scorer learns the version, so any version's schema will do.
  const checks = await Promise.all(schemas.map((schema) => jsonCheck(schema, "response_format")));
  return {
    metric: scoreMetric("valid_json", "function"),
    score({ answer }) {
      const faults = checks.map((check) => check(answer));
      return faults.every(Boolean) ? { value: 0, reason: faults[0] } : { value: 1 };
    },
  };
}
