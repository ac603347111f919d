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
  /** What the app is told. */
  settings: Omit<AppSettings, "round">;
  /** As the version itself has them. */
  own: Pick<VersionSettings, "model" | "params" | "temperature" | "body">;
  /** Names and prices what it reports. Absent where versions differ: it may ignore its settings. */
  model?: Model;
  /** The most that one call costs, in USD, as the user declares it. */
  maxCost?: number;
  maxMemory?: number;
}

export type Version = ChatVersion | FunctionVersion;

/** `knownRevision` spares a later stage from needing the function itself. */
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

/** All that decides a version's answers. */
export function identityOf(version: Version): unknown {
  if (version.kind === "function") {
    const { name, revision, code, own } = version;
    // Stored runs of JavaScript have a model only for its price. A call's key has it, if it is taken.
    const isScript = typeof code !== "object" && !/\.py(:|$)/.test(String(code));
    const fields = { ...own, ...isScript && { model: undefined } };
    const said = [...typeof code === "object" ? [code] : [], fields];
    return [name, revision, ...said.filter((each) => JSON.stringify(each) !== "{}")];
  }
  const { name, model, messages, temperature, maxTokens, params } = version;
  return { name, model: model.identity, messages, temperature, maxTokens, params };
}
