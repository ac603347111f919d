/** What the settings may say of one version, and of one scorer. */
import { z } from "npm:zod@4.6.7";
import type { Pipeline, ScorerFunction } from "../models/app/function.ts";
import {
  code,
  count,
  name,
  notNegative,
  params,
  range,
  respelt,
  temperature,
  template,
  text,
  variable,
} from "./setting_values.ts";

const message = z.looseObject({
  role: text.optional(),
  content: template.optional(),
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
      : respelt(value),
  z.strictObject({
    prompt: template,
    messages: z.array(message).min(1),
    function: code<Pipeline>(),
    revision: name,
    maxCost: notNegative,
    model: text,
    baseUrl: text,
    apiKeyEnv: variable,
    temperature,
    maxTokens: count(),
    params,
  }).partial().refine(
    (version) => [version.prompt, version.messages, version.function].filter(Boolean).length === 1,
    "expected exactly one of prompt, messages and function",
  ),
);

export const scorer = z.preprocess(
  (value) => typeof value === "function" ? { function: value } : respelt(value),
  z.strictObject({
    rubric: text,
    pairwise: text,
    function: code<ScorerFunction>(),
    revision: name,
    maxCost: notNegative,
    range,
    lowerIsBetter: z.boolean(),
  }).partial().refine(
    (scorer) => [scorer.rubric, scorer.pairwise, scorer.function].filter(Boolean).length === 1,
    "expected exactly one of rubric, pairwise and function",
  ).refine(
    (scorer) => scorer.function || scorer.range === undefined,
    "only a function takes a range: a judge scores from 0 to 1",
  ),
);

export type VersionSettings = z.output<typeof version> & {
  /** No setting, but kept with them: the file that `prompt` was read from. */
  promptFile?: string;
};
export type ScorerSettings = z.output<typeof scorer>;
