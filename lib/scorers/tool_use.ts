/** Whether an agent called the tools that a query expects of it. */
import type { Query } from "../records.ts";
import { isBlank, isRecord } from "../tables/cells.ts";
import { findName } from "../tables/columns.ts";
import { structureOf } from "../tables/literals.ts";
import { listed } from "../text/format.ts";
import type { Sample, Score } from "./scorer.ts";

export const TOOL_USE = "tool_use";

const SPEAKER = /^(user|human|assistant|ai|model|system|developer|chat)$/;

/** The query's expected tools, if it names any: a list, or names separated by commas. */
export function toolsExpectedBy(query: Query): string[] | undefined {
  const columns = Object.keys(query).filter((column) => /tool/i.test(column));
  const cell =
    query[findName("expected_tools", columns) ?? findName("expected_tool", columns) ?? ""];
  if (cell === undefined || (!Array.isArray(cell) && isBlank(cell))) return undefined;
  const tools = structureOf(cell);
  return toolsIn(typeof tools === "string" ? tools.split(/[,;|\n]/) : tools);
}

/** The tool names in an agent's steps, which may be strings, calls or messages with calls. */
function toolsIn(step: unknown): string[] {
  if (typeof step === "string") return step.trim() ? [step.trim()] : [];
  if (Array.isArray(step)) {
    // LangChain pairs each call with the text that it gave.
    const parts = step.map((part) =>
      Array.isArray(part) && isRecord(part[0]) ? part.filter(isRecord) : part
    );
    return [...new Set(parts.flatMap(toolsIn))];
  }
  if (!isRecord(step)) return [];
  // A message's name is its speaker's, unless it is a tool's result. LangChain calls a role `type`.
  const name = SPEAKER.test(String(step.role ?? step.type)) ? undefined : step.name;
  const own = [step.tool, step.toolName, step.tool_name, step.function, step.action, name]
    .find((name) => typeof name === "string" || isRecord(name));
  const parts = [step.tool_calls, step.toolCalls, step.content, step.parts].flat().filter(isRecord);
  return toolsIn([own, ...parts]);
}

/** The share of the expected tools that were called, in any order. An empty list expects none. */
export function toolUse({ query, steps, answer }: Sample): Score {
  const expected = toolsExpectedBy(query);
  if (!expected) return { value: null, applies: false, reason: "no expected tools" };
  // A prompt has no steps: its tool calls are its answer.
  const calls = steps ?? [structureOf(answer)].flat().filter((call) => Object(call).arguments);
  const called = toolsIn(calls);
  if (expected.length === 0) {
    return called.length === 0 ? { value: 1 } : { value: 0, reason: `called ${listed(called)}` };
  }
  const skipped = expected.filter((tool) => !called.includes(tool));
  if (skipped.length === 0) return { value: 1 };
  const reason = `did not call ${listed(skipped)}${steps ? "" : ", and reported no steps"}`;
  return { value: 1 - skipped.length / expected.length, reason };
}
