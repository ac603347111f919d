/** The versions under test: a prompt, a list of messages, or the user's own app. */
import type { AppSettings } from "../calls.ts";
import type { Model } from "../models/model.ts";
import { type Revision, revisionOf } from "../models/app/revision.ts";
import type { Service } from "../models/app/service.ts";
import type { UserCode } from "../models/app/user_code.ts";
import { chooseModel, isLocal, modelNameOf } from "./choose_models.ts";
import { withoutSystemPrompt } from "./conversation.ts";
import { serviceOf } from "./service_settings.ts";
import { DEFAULT_MAX_TOKENS, type FullSettings } from "./settings.ts";
import type { VersionSettings } from "./version_settings.ts";

export interface ChatVersion {
  kind: "chat";
  name: string;
  model: Model;
  /** Templates, as `{ role, content }`, and `{ history: COLUMN }`. */
  messages: NonNullable<VersionSettings["messages"]>;
  temperature: number;
  maxTokens: number;
  /** Whether the user set `maxTokens`. */
  isLimitChosen: boolean;
  params?: Record<string, unknown>;
}

/** The user's own app: a function, or a service that stands for one. */
export interface FunctionVersion extends Revision {
  kind: "function";
  name: string;
  code: UserCode | Service;
  /** The settings that are passed to the app. */
  settings: Omit<AppSettings, "round">;
  /** The settings that the version itself gives, without those it inherits. */
  own: Pick<VersionSettings, "model" | "params" | "temperature" | "body">;
  /** Names and prices the app's usage. Absent if versions' models differ: an app may ignore it. */
  model?: Model;
  /** The most that one call costs, in USD, as the user declares it. */
  maxCost?: number;
  maxMemory?: number;
}

export type Version = ChatVersion | FunctionVersion;

/** With `knownRevision`, a later stage does not need the function's code. */
export async function resolveVersion(
  name: string,
  own: VersionSettings,
  settings: FullSettings,
  knownRevision?: string,
): Promise<Version> {
  if (own.function || own.url) return await resolveApp(name, own, settings, knownRevision);
  const model = await chooseModel(own, settings);
  // A limit or a temperature among the params is the version's own, so that budgets see it.
  const { max_tokens, max_completion_tokens, temperature, ...params } = {
    ...model.params,
    ...settings.params,
    ...own.params,
  } as Record<string, number | undefined>;
  const limit = own.maxTokens ?? max_completion_tokens ?? max_tokens ?? settings.maxTokens;
  return {
    kind: "chat",
    name,
    model,
    messages: messagesOf(own),
    temperature: own.temperature ?? temperature ?? settings.temperature,
    maxTokens: limit ?? DEFAULT_MAX_TOKENS,
    isLimitChosen: limit !== undefined,
    params: Object.keys(params).length > 0 ? params : undefined,
  };
}

function messagesOf({ system, prompt, messages = [] }: VersionSettings): ChatVersion["messages"] {
  const turns = prompt
    ? [{ role: "user", content: prompt }]
    : messages.map(({ contentFile: _, ...message }) => message);
  return system ? [{ role: "system", content: system }, ...withoutSystemPrompt(turns)] : turns;
}

async function resolveApp(
  name: string,
  own: VersionSettings,
  settings: FullSettings,
  knownRevision?: string,
): Promise<FunctionVersion> {
  const where = `versions.${name}`;
  const code = own.function ?? serviceOf(where, own);
  const { model = settings.model, temperature = settings.temperature, maxCost, maxMemory } = own;
  const isShared = Object.values(settings.versions!).every((other) =>
    model ===
      (other.function || other.url ? other.model ?? settings.model : modelNameOf(other, settings))
  );
  const params = own.maxTokens ? { ...own.params, max_tokens: own.maxTokens } : own.params;
  const revision = typeof code === "object"
    ? { revision: own.revision ?? "", askedEachRun: !own.revision }
    : knownRevision
    ? { revision: knownRevision }
    : revisionOf(where, code, settings, own.revision);
  return {
    kind: "function",
    name,
    code,
    maxCost,
    maxMemory,
    ...revision,
    settings: { model, params: { ...settings.params, ...params }, temperature },
    own: { model: own.model, params, temperature: own.temperature, body: own.body },
    model: model && isShared && !isLocal(model) ? await chooseModel(own, settings) : undefined,
  };
}

/** Everything that determines a version's answers, in a form to hash. */
export function identityOf(version: Version): unknown {
  if (version.kind === "function") {
    const { name, revision, code, own } = version;
    // In stored runs, a script's model only sets its price. If it uses one, the call's key has it.
    const isScript = typeof code !== "object" && !/\.py(:|$)/.test(String(code));
    const fields = { ...own, ...isScript && { model: undefined } };
    const said = [...typeof code === "object" ? [code] : [], fields];
    return [name, revision, ...said.filter((each) => JSON.stringify(each) !== "{}")];
  }
  const { name, model, messages, temperature, maxTokens, params } = version;
  return { name, model: model.identity, messages, temperature, maxTokens, params };
}
