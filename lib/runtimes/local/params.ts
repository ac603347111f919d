/** Reads what a request asks for beyond its messages, and refuses what cannot be honoured. */
import { InputError } from "../../errors.ts";
import type { ChatRequest } from "../../calls.ts";

type Schema = Record<string, unknown>;

/** The settings of one generation. */
export interface Sampling {
  sampling: { temperature: number; seed: number; topK: number; topP: number; minP: number };
  stops: string[];
  schema?: Schema;
  templateVariables?: object;
}

const PARAMS = ["top_k", "top_p", "min_p", "stop", "response_format", "chat_template_kwargs"];

/** The keywords of JSON Schema that the grammar enforces, or that ask for nothing. */
const KEYWORDS = new Set(
  `type enum const properties required additionalProperties minProperties maxProperties items
  prefixItems minItems maxItems minLength maxLength oneOf anyOf $ref $defs $schema title description
  default examples`.split(/\s+/),
);

export function samplingOf({ temperature, seed, schema, params = {} }: ChatRequest): Sampling {
  for (const name of Object.keys(params).filter((name) => !PARAMS.includes(name))) {
    refuse(`params.${name}`, `It takes ${PARAMS.join(", ")}.`);
  }
  const number = (name: string, otherwise: number): number => {
    const value = params[name] ?? otherwise;
    return typeof value === "number" ? value : refuse(`params.${name}`, "It must be a number.");
  };
  return {
    // As on a hosted model, only the temperature shapes the sampling unless more is asked for.
    sampling: {
      temperature,
      // llama.cpp takes the largest 32-bit seed to mean a random one.
      seed: Math.abs(seed) % 0xffffffff,
      topK: number("top_k", 0),
      topP: number("top_p", 1),
      minP: number("min_p", 0),
    },
    stops: [params.stop ?? []].flat().map(String).filter(Boolean),
    // The judges check their replies themselves, so their schemas may say more than is enforced.
    schema: schema ? forGrammar(schema, false) : schemaOf(params.response_format as ResponseFormat),
    templateVariables: params.chat_template_kwargs as object | undefined,
  };
}

type ResponseFormat = { type?: string; json_schema?: { schema?: Schema } } | undefined;

function schemaOf(format: ResponseFormat): Schema | undefined {
  if (!format || format.type === "text") return undefined;
  if (format.type === "json_object") return { type: "object", additionalProperties: true };
  if (format.json_schema?.schema) return forGrammar(format.json_schema.schema, true);
  refuse("this response_format", "It takes text, json_object, or json_schema with a schema.");
}

/** Rewords a schema for node-llama-cpp, which reads `anyOf` or `["array", "null"]` as only null. */
function forGrammar(schema: Schema, strict: boolean): Schema {
  const unknown = strict && Object.keys(schema).find((keyword) => !KEYWORDS.has(keyword));
  if (unknown) refuse(`the keyword ${unknown} in response_format`, "Remove it, or use a server.");
  const reword = (inner: unknown) => forGrammar(inner as Schema, strict);
  if (Array.isArray(schema.type) && !schema.enum) {
    return { $defs: schema.$defs, oneOf: schema.type.map((type) => reword({ ...schema, type })) };
  }
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => {
      if (typeof value !== "object" || value === null) return [keyword, value];
      switch (keyword) {
        case "items":
        case "additionalProperties":
          return [keyword, reword(value)];
        case "anyOf":
        case "oneOf":
        case "prefixItems":
          return [keyword.replace("any", "one"), Object.values(value).map(reword)];
        case "properties":
        case "$defs": {
          const entries = Object.entries(value).map(([name, inner]) => [name, reword(inner)]);
          return [keyword, Object.fromEntries(entries)];
        }
        default:
          return [keyword, value];
      }
    }),
  );
}

function refuse(what: string, advice: string): never {
  throw new InputError(`A local model cannot honour ${what}. ${advice}`);
}
