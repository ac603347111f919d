/** What the settings may say of one version, and of one scorer. */
import { z } from "npm:zod@4.6.7";
import type { Pipeline, ScorerFunction } from "../models/app/types.ts";
import {
  api,
  count,
  name,
  notNegative,
  params,
  range,
  temperature,
  text,
  userCode,
  variable,
  withCamelCaseKeys,
} from "./setting_values.ts";

const message = z.looseObject({
  role: text.optional(),
  content: text.optional(),
  history: text.optional(),
}).refine(
  ({ role, content, history }) => history ? !role && !content : role && content,
  "expected { role, content } or { history: COLUMN }",
);

export const version = z.preprocess(
  (value) =>
    typeof value === "string"
      ? { prompt: value }
      : typeof value === "function"
      ? { function: value }
      : withCamelCaseKeys(value),
  z.strictObject({
    prompt: text,
    system: text,
    messages: z.array(message).min(1),
    function: userCode<Pipeline>(),
    url: text,
    body: z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())], "expected fields"),
    headers: z.record(z.string(), name),
    answerPath: text,
    contextPath: text,
    stepsPath: text,
    revision: name,
    maxCost: notNegative,
    maxMemory: count(),
    model: text,
    baseUrl: text,
    apiKeyEnv: variable,
    api,
    temperature,
    maxTokens: count(),
    params,
  }).partial().refine(
    (own) =>
      [own.prompt, own.messages ?? (!own.prompt && own.system), own.function, own.url].filter(
        Boolean,
      ).length === 1,
    "expected exactly one of prompt, messages, function and url, or a system prompt alone",
  ).refine(
    (own) =>
      own.url || !(own.body ?? own.headers ?? own.answerPath ?? own.contextPath ?? own.stepsPath),
    "body, headers and the paths of a reply go with url",
  ),
);

export const scorer = z.preprocess(
  (value) => typeof value === "function" ? { function: value } : withCamelCaseKeys(value),
  z.strictObject({
    rubric: text,
    pairwise: text,
    function: userCode<ScorerFunction>(),
    revision: name,
    maxCost: notNegative,
    maxMemory: count(),
    steps: z.boolean(),
    range,
    lowerIsBetter: z.boolean(),
  }).partial().refine(
    (scorer) => [scorer.rubric, scorer.pairwise, scorer.function].filter(Boolean).length === 1,
    "expected exactly one of rubric, pairwise and function",
  ).refine(
    (scorer) => scorer.function || scorer.range === undefined,
    "only a function takes a range: a judge scores from 0 to 1",
  ).refine((scorer) => !scorer.steps || !scorer.pairwise, "a pairwise judge gets no steps"),
);

export type VersionSettings = z.output<typeof version> & {
  /** These are not settings. They record the files that the texts were read from. */
  promptFile?: string;
  systemFile?: string;
};
export type ScorerSettings = z.output<typeof scorer>;
