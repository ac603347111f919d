/** Gets the answers to one query, from every version in every round. */
import { type Experiment, versionsAnswering } from "../../experiment/experiment.ts";
import { messagesFor } from "../../experiment/messages.ts";
import type { ChatVersion, Version } from "../../experiment/versions.ts";
import { compileBody } from "../../experiment/service_settings.ts";
import { hashOf, numberOf } from "../../hash.ts";
import {
  CallFailed,
  type ChatRequest,
  type FunctionRequest,
  type Reply,
  type ServiceRequest,
} from "../../calls.ts";
import { scaleColumns } from "../../metrics.ts";
import type { Traits } from "../../models/app/user_code.ts";
import type { Answer, Route } from "../../models/caller.ts";
import type { Query, Row } from "../../records.ts";
import { scoreColumns, type Scoring } from "../../scorers/scoring.ts";
import { ANSWER_COLUMNS, type AnsweredRow, CALL } from "../../store/run.ts";
import { hasThinking } from "../../text/thinking.ts";
import { metricColumns } from "./app_metrics.ts";
import type { AnswersTo } from "./pipeline.ts";
import type { Runner } from "./runner.ts";

type Request = ChatRequest | FunctionRequest | ServiceRequest;
type RequestFor = (query: Query, seed: number, round: number) => Request;
type Ask = (query: Query, round: number, seed: number) => Promise<Answer<string>>;

/** `deployment` is this run's id. It stops apps with no revision from reusing older replies. */
export async function answerer(
  experiment: Experiment & { scoring: Scoring },
  runner: Runner,
  deployment = "",
): Promise<AnswersTo> {
  const { settings, rounds, scoring } = experiment;
  const versionsOf = versionsAnswering(experiment);
  const askers = new Map<Version, Ask>();
  for (const version of experiment.versions) {
    askers.set(version, await asker(version, runner, deployment));
  }
  // V8 turns an object that gains many fields into a slow dictionary, so a row starts with them all.
  const scales = Object.keys(scaleColumns(scoring.metrics));
  const fields = [...ANSWER_COLUMNS, ...scales, ...scoreColumns(scoring), CALL];
  const blankRow = { ...Object.fromEntries(fields.map((name) => [name, undefined])) } as Row;

  async function answer(query: Query, version: Version, round: number, seed: number): Promise<Row> {
    const row: AnsweredRow = { ...blankRow };
    row.query_id = query.id;
    row.version = version.name;
    row.round = round;
    try {
      const answered = await askers.get(version)!(query, round, seed);
      const { call: id, reply } = answered;
      row[CALL] = { id, reply };
      const metrics = reply.metrics && metricColumns(reply.metrics, scoring);
      return Object.assign(row, columnsOf(answered, version), metrics);
    } catch (error) {
      if (!(error instanceof CallFailed)) throw error;
      return Object.assign(row, { answer: null, error: error.message, model: version.model?.name });
    }
  }

  return (query, dropped) => {
    const calls = versionsOf(query).filter(({ name }) => !dropped.includes(name)).flatMap((
      version,
    ) =>
      Array.from({ length: rounds }, (_, index) => ({
        version,
        round: index + 1,
        // Two versions with one text must not sample alike either, or they would hide the noise.
        seed: numberOf(settings.seed, query.id, version.name, index + 1),
      }))
    );
    // The seeds also shuffle the calls, so that no version is always the one to warm a cache.
    const rows = new Map(
      calls.toSorted((a, b) => a.round - b.round || a.seed - b.seed)
        .map((call) => [call, answer(query, call.version, call.round, call.seed)]),
    );
    return Promise.all(calls.map((call) => rows.get(call)!));
  };
}

/** Compiles a version into a request builder. `takesSettings` applies only to a function. */
export function requestsOf(version: ChatVersion): (query: Query, seed: number) => ChatRequest;
export function requestsOf(version: Version, takesSettings?: boolean): RequestFor;
export function requestsOf(version: Version, takesSettings = false): RequestFor {
  if (version.kind === "chat") {
    const { model, temperature, maxTokens, params } = version;
    const fill = messagesFor(version);
    return (query, seed) => (
      { model: model.requestName, messages: fill(query), temperature, maxTokens, seed, params }
    );
  }
  const { code, revision, settings, own } = version;
  if (typeof code === "object") {
    const { fill } = compileBody(own);
    return (query, seed, round) => ({ revision, body: fill(query, { ...settings, round, seed }) });
  }
  return (query, seed, round) =>
    takesSettings
      ? { revision, query, settings: { ...settings, round }, seed }
      : { revision, query };
}

async function asker(
  version: Version,
  { routes, caller }: Runner,
  deployment: string,
): Promise<Ask> {
  const route: Route<Request> & Partial<Traits> = version.kind === "chat"
    ? await routes.toModel(version.model)
    : await routes.toApp(version);
  const asked = version.kind !== "chat" && version.askedEachRun
    ? { ...version, revision: hashOf(version.revision, deployment) }
    : version;
  const requestFor = requestsOf(asked, route.takesSettings);
  return (query, round, seed) =>
    caller.ask({
      purpose: "answer",
      version: version.name,
      query: query.id,
      round,
      route,
      request: requestFor(query, seed, round),
      read: readAnswer,
    });
}

function readAnswer(text: string, { finishReason, reasoned, text: whole }: Reply): string {
  if (text) return text;
  if (finishReason !== "length") throw new Error("the reply was empty");
  const spentOn = reasoned || hasThinking(whole) ? "on thinking" : "unseen, likely on thinking,";
  throw new CallFailed(
    `the model spent its whole token limit ${spentOn} and gave no answer; raise --max-tokens`,
  );
}

function columnsOf({ value, reply, cost, at }: Answer<string>, version: Version): Partial<Row> {
  const { usage, latencySec } = reply;
  const isHosted = version.model?.endpoint;
  return {
    answer: value,
    prompt_tokens: usage?.input ?? null,
    completion_tokens: usage?.output ?? null,
    cost: cost.billed,
    latency_sec: latencySec === null ? null : Math.round(latencySec * 1e4) / 1e4,
    finish_reason: reply.finishReason,
    cut_by_default:
      reply.finishReason === "length" && version.kind === "chat" && !version.isLimitChosen
        ? 1
        : undefined,
    output_chars: value.length,
    cached_tokens: usage?.cacheRead,
    reasoning_tokens: usage?.reasoning,
    uncached_cost: cost.uncached,
    // A server's name is the more exact, with its date; llama.cpp's is a file's whole path.
    model: (isHosted && reply.model?.replace(/^(\/|\w:\\).*[\\/]/, "")) || reply.appModel ||
      version.model?.name,
    temperature: version.kind === "function" || reply.temperatureRefused
      ? null
      : version.temperature,
    answered_at: at,
    context: reply.context,
    steps: reply.steps,
  };
}
