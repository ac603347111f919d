/** Which model answers for each version and for the judge, at which server, with which key. */
import { isDeepStrictEqual } from "node:util";
import { InputError } from "../errors.ts";
import { DEFAULT_LOCAL_MODEL, identifyLocalModel } from "../models/local/transport.ts";
import { type Endpoint, type Model, OPENAI_URL } from "../models/model.ts";
import { quirksAt } from "../models/servers.ts";
import { listed } from "../text/format.ts";
import { DEFAULT_HOSTED_MODEL, type Settings } from "./settings.ts";

/** The model settings of a version or the judge. Missing ones are inherited from the experiment. */
export interface ModelChoice {
  model?: string;
  baseUrl?: string;
  apiKeyEnv?: string;
  api?: "chat" | "responses";
}

const OPENAI_KEY = "OPENAI_API_KEY";
/** Tells OpenAI's keys from other providers' in that variable. `T3BlbkFJ` is "OpenAI" in base64. */
const OPENAI_KEY_FORM = /^\s*sk-((proj|svcacct|admin)-|.*T3BlbkFJ)/;
/** OpenAI's API, including regional hosts such as eu.api.openai.com. */
const OPENAI_ADDRESS = /^https:\/\/([a-z]+\.)?api\.openai\.com\//;
/** A model that thinks takes no temperature, and spends the token limit on its thoughts. */
const THINKING_OFF = { reasoning_effort: "none" };
/** The model name to send when none is set. A server with a single model accepts any name. */
const UNNAMED_MODEL = "default";

export function isLocal(model: string): boolean {
  return model.startsWith("local:");
}

/** Fills in what the environment decides, so that a stored experiment no longer depends on it. */
export function withEnvironment<S extends Settings>(settings: S): S {
  const baseUrl = settings.baseUrl ?? settings.environment!.get("OPENAI_BASE_URL");
  const hadOpenAiKey = settings.hadOpenAiKey ?? Boolean(settings.environment!.get(OPENAI_KEY));
  return {
    hostedModel: DEFAULT_HOSTED_MODEL,
    ...settings,
    ...baseUrl && { baseUrl },
    hadOpenAiKey,
  };
}

/** The model's name and its server, after inheritance and defaults. */
function modelAndServer(
  choice: ModelChoice,
  settings: Settings,
): { model: string; url: string; isNamed: boolean } {
  const url = choice.baseUrl ?? settings.baseUrl;
  const hasKey = choice.apiKeyEnv ?? settings.apiKeyEnv ?? settings.hadOpenAiKey;
  const inherited = choice.baseUrl && isLocal(settings.model ?? "") ? undefined : settings.model;
  const fallback = hasKey ? settings.hostedModel! : url ? UNNAMED_MODEL : DEFAULT_LOCAL_MODEL;
  const named = choice.model ?? inherited;
  return { model: named ?? fallback, url: cleanUrl(url ?? OPENAI_URL), isNamed: Boolean(named) };
}

export function modelNameOf(choice: ModelChoice, settings: Settings): string {
  return modelAndServer(choice, settings).model;
}

/** The judge's model settings. If neither it nor the experiment names a model, the baseline's. */
export function judgeChoice(settings: Settings): ModelChoice {
  const { judgeModel: model, judgeBaseUrl: baseUrl, judgeApiKeyEnv: apiKeyEnv, judgeApi: api } =
    settings;
  const [baseline] = Object.values(settings.versions ?? {});
  const isApp = baseline?.function ?? baseline?.url;
  const followsBaseline = !model && !baseUrl && !settings.model && !isApp;
  return followsBaseline
    ? { model: baseline?.model, baseUrl: baseline?.baseUrl, apiKeyEnv, api: api ?? baseline?.api }
    : { model, baseUrl, apiKeyEnv, api };
}

export async function chooseModel(choice: ModelChoice, settings: Settings): Promise<Model> {
  const { model, url, isNamed } = modelAndServer(choice, settings);
  if (isLocal(model)) {
    if (choice.api === "responses") {
      throw new InputError(`api: responses needs a server, but ${model} runs on this machine.`);
    }
    return await identifyLocalModel(model, Deno.cwd(), settings.environment);
  }
  const endpoint: Endpoint = { url, keyVariable: choice.apiKeyEnv ?? keyVariableOf(url, settings) };
  // The experiment's `api` applies only to its own server, since another may not support it.
  const api = choice.api ?? (url === modelAndServer({}, settings).url ? settings.api : undefined);
  const params = {
    ...!isNamed && model === DEFAULT_HOSTED_MODEL && THINKING_OFF,
    ...api === "responses" && { api },
  };
  const hosted = { name: model, requestName: model, identity: `${model} at ${url}`, endpoint };
  return Object.keys(params).length > 0 ? { ...hosted, params } : hosted;
}

/** Throws if the model cannot be sent pictures or PDFs. `who` is a version, or the judge. */
export function checkTakesAttachments({ name, endpoint }: Model, who: string): void {
  if (endpoint) return;
  throw new InputError(
    `The queries have attachments, but ${who} uses the local model ${name}, which reads only ` +
      "text. Give a model that reads pictures, with --model and a key or --base-url.",
  );
}

type Fields = Record<string, unknown>;

/** What a version sends to its model, apart from the query. */
interface VersionRequest {
  name: string;
  model: Model;
  messages: unknown;
  temperature: number;
  maxTokens: number;
  params?: Fields;
}

/**
 * Throws if two versions differ only in what their server ignores, since they could only tie.
 * Versions that are written alike are let through: that is how noise is measured.
 */
export function checkServersSeeDifference(versions: VersionRequest[]): void {
  for (const [index, first] of versions.entries()) {
    for (const second of versions.slice(index + 1)) {
      const unseen = differingFields(writtenFields(first), writtenFields(second));
      if (
        unseen.length === 0 || differingFields(seenFields(first), seenFields(second)).length > 0
      ) continue;
      const { host } = new URL(first.model.endpoint!.url);
      throw new InputError(
        `${first.name} and ${second.name} differ only in ${listed(unseen)}, and ${host} ignores ` +
          `that difference for ${first.model.name}. They would be the same version.`,
      );
    }
  }
}

function differingFields(a: Fields, b: Fields): string[] {
  return Object.keys({ ...a, ...b }).filter((name) => !isDeepStrictEqual(a[name], b[name]));
}

function writtenFields(
  { model, messages, temperature, maxTokens, params }: VersionRequest,
): Fields {
  return { ...params, model: model.identity, messages, temperature, maxTokens };
}

/** The request's fields after the server has dropped or capped those that it does not honour. */
function seenFields(version: VersionRequest): Fields {
  const { model, temperature, params = {} } = version;
  const fields = writtenFields(version);
  if (!model.endpoint) return fields;
  // Match on the host only: another server may honour these fields for a model of the same name.
  const { ignores, highestTemperature = Infinity } = quirksAt(model.endpoint.url);
  fields.temperature = Math.min(temperature, highestTemperature);
  // DeepSeek thinks unless it is told not to, in either of these ways.
  const mayThink = params.reasoning_effort !== "none" &&
    Object(params.thinking).type !== "disabled";
  for (const name of ignores?.(model.name, mayThink) ?? []) delete fields[name];
  if (params.api === "responses") delete fields.seed;
  return fields;
}

/** The variable with this server's API key. A key is sent only to the server it was given for. */
function keyVariableOf(url: string, settings: Settings): string | undefined {
  // The key of a user's service is never sent to a model's server.
  const versions = Object.values(settings.versions ?? {}).filter((version) => !version.url);
  const choices = [...versions, judgeChoice(settings)];
  const named = [{ apiKeyEnv: settings.apiKeyEnv }, ...choices]
    .find((choice) => choice.apiKeyEnv && modelAndServer(choice, settings).url === url);
  if (named) return named.apiKeyEnv;

  const fromEnvironment = settings.environment!.get("OPENAI_BASE_URL");
  if (fromEnvironment) return url === cleanUrl(fromEnvironment) ? OPENAI_KEY : undefined;
  const isOpenAisKey = OPENAI_KEY_FORM.test(settings.environment!.get(OPENAI_KEY) ?? "") ||
    choices.some((choice) => modelAndServer(choice, settings).url === OPENAI_URL);
  const isItsServer = isOpenAisKey
    ? OPENAI_ADDRESS.test(url)
    : url === modelAndServer({}, settings).url;
  return isItsServer ? OPENAI_KEY : undefined;
}

/** The address goes into the journal and the report, so it may hold no secret. */
function cleanUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError("base-url must be a whole address, such as http://localhost:11434/v1.");
  }
  if (
    url.username || url.password || [...url.searchParams.keys()].some((k) => k !== "api-version")
  ) {
    throw new InputError(
      `base-url for ${url.host} holds a login or a query. Put the key in the environment instead.`,
    );
  }
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "") + url.search;
}
