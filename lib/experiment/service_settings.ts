/** A version that is a service: its address, its headers, and the body that a query makes. */
import type { AppSettings } from "../calls.ts";
import { InputError } from "../errors.ts";
import { SECRET_NAME, type Service, VARIABLE } from "../models/app/service.ts";
import type { Query } from "../records.ts";
import { isRecord } from "../tables/cells.ts";
import { structureOf } from "../tables/literals.ts";
import { stepsOf, type TemplateValues, valueAt } from "./placeholder.ts";
import { compileTemplate, type Template } from "./template.ts";
import type { VersionSettings } from "./version_settings.ts";

/** The address and the headers go into the journal and the report, so they may hold no secret. */
export function serviceOf(where: string, own: VersionSettings): Service {
  const url = URL.parse(own.url!);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InputError(
      `${where}.url must be a whole address, such as http://localhost:8000/ask.`,
    );
  }
  const advice =
    'Put it in the environment, and name it: headers: { Authorization: "Bearer ${NAME}" }';
  const isSecret = (name: string): boolean => SECRET_NAME.test(name) || /^(code|sig)$/.test(name);
  if (url.username || url.password || [...url.searchParams.keys()].some(isSecret)) {
    throw new InputError(`${where}.url holds a login or a key. ${advice}`);
  }
  for (const [header, value] of Object.entries(own.headers ?? {})) {
    if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header) || /[^\x20-\x7e]/.test(value)) {
      throw new InputError(`${where}.headers.${header} holds a character that no header has.`);
    }
    if ((SECRET_NAME.test(header) || /^Bearer /i.test(value)) && value.search(VARIABLE) < 0) {
      throw new InputError(`${where}.headers.${header} holds a secret. ${advice}`);
    }
  }
  const texts = Object.values(own.headers ?? {}).map((value) => value.replace(VARIABLE, ""));
  if ([own.url!, ...texts].some((text) => /\{[\w .]+\}/.test(text))) {
    throw new InputError(`${where}: only body has {columns}, and only headers have \${VARIABLES}.`);
  }
  const paths = { answer: own.answerPath, context: own.contextPath, steps: own.stepsPath };
  return {
    url: url.href,
    headers: {
      ...own.apiKeyEnv && { Authorization: `Bearer \${${own.apiKeyEnv}}` },
      ...own.headers,
    },
    paths: Object.fromEntries(
      Object.entries(paths)
        .flatMap(([field, path]) =>
          path ? [[field, stepsOf(path.replace(/^\$\./, "")) ?? []]] : []
        ),
    ),
  };
}

export interface Body {
  /** One template for each string in the body. */
  templates: Template[];
  fill(query: Query, settings: AppSettings & { seed: number }): unknown;
}

/**
 * Each text in `body` is a template, filled before it becomes JSON, so that no value can break out
 * of its place. With no `body`, it is the query. A version's own `params` are further fields.
 */
export function compileBody({ body, params }: Pick<VersionSettings, "body" | "params">): Body {
  const templates: Template[] = [];
  function compile(part: unknown): (values: TemplateValues) => unknown {
    if (typeof part === "string") {
      const template = compileTemplate(part);
      templates.push(template);
      // A list or a number keeps its type if its placeholder is the whole string.
      const isBare = template.lone && !part.includes(":");
      return (values) =>
        (isBare ? structuredValue(template.lone!, values) : null) ?? template.fill(values);
    }
    if (typeof part !== "object" || part === null) return () => part;
    const fields = Object.entries(part).map(([key, value]) => [key, compile(value)] as const);
    return Array.isArray(part)
      ? (values) => fields.map(([, fill]) => fill(values))
      : (values) => Object.fromEntries(fields.map(([key, fill]) => [key, fill(values)]));
  }
  const filled = body && compile(body);
  return {
    templates,
    fill(query, version) {
      const whole = filled ? filled({ version, ...query }) : query;
      return isRecord(whole) ? { ...whole, ...params } : whole;
    },
  };
}

/** Parses a cell that spells a list or an object. The question and the context stay text. */
function structuredValue(path: string, values: TemplateValues): unknown {
  if (!/^[\p{L}\p{N}_ .[\]-]+$/u.test(path)) return undefined;
  const value = valueAt(path, values);
  return value === values.question || value === values.context ? value : structureOf(value);
}
