/** The versions under test: a prompt, a list of messages, or the user's own function. */
import { InputError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import type { Model } from "../models/model.ts";
import { revisionOfFile, type UserCode } from "../models/app/user_code.ts";
import { chooseModel } from "./choose_models.ts";
import { isFile, shownPath } from "./folders.ts";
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

export interface FunctionVersion {
  kind: "function";
  name: string;
  code: UserCode;
  /** Changes whenever its answers might. */
  revision: string;
  /** Prices the tokens that it reports. */
  model?: Model;
  /** The most that one call costs, in USD, as the user declares it. */
  maxCost?: number;
}

export type Version = ChatVersion | FunctionVersion;

/** What a closure holds cannot be hashed, so its answers are reused only while it lives. */
const revisionsOfClosures = new WeakMap<object, string>();

/** `knownRevision` spares a later stage from needing the function itself. */
export async function resolveVersion(
  name: string,
  own: VersionSettings,
  settings: FullSettings,
  knownRevision?: string,
): Promise<Version> {
  if (own.function) {
    const isPriced = own.model ?? settings.model;
    return {
      kind: "function",
      name,
      code: own.function,
      revision: knownRevision ?? await revisionOf(`versions.${name}`, own.function, own.revision),
      model: isPriced && !isPriced.startsWith("local:")
        ? await chooseModel(own, settings)
        : undefined,
      maxCost: own.maxCost,
    };
  }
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
    messages: own.messages ?? [{ role: "user", content: own.prompt }],
    temperature: own.temperature ?? temperature ?? settings.temperature,
    maxTokens: limit ?? DEFAULT_MAX_TOKENS,
    isLimitChosen: limit !== undefined,
    params: Object.keys(params).length > 0 ? params : undefined,
  };
}

/** A hash that changes whenever the code may have. */
export async function revisionOf(
  where: string,
  code: UserCode,
  declared?: string,
): Promise<string> {
  if (typeof code !== "string") {
    return hashOf(
      String(code),
      declared ?? revisionsOfClosures.getOrInsert(code, crypto.randomUUID()),
    );
  }
  if (!await isFile(code)) {
    throw new InputError(`${where}: there is no file ${shownPath(code)}.`);
  }
  return hashOf(await revisionOfFile(code), declared);
}

/** All that decides a version's answers. */
export function identityOf(version: Version): unknown {
  if (version.kind === "function") return [version.name, version.revision];
  const { name, model, messages, temperature, maxTokens, params } = version;
  return { name, model: model.identity, messages, temperature, maxTokens, params };
}
