/**
 * OpenAI's Responses API. A chat request is translated on its way out, and the response on its way
 * back, so that all else knows only Chat Completions. Fields already in the API's own form pass.
 */
import type { Response } from "npm:openai@7.83.0/resources/responses/responses";
import type { Message } from "../../records.ts";
import { isRecord } from "../../tables/cells.ts";

type Fields = Record<string, unknown>;

export function asResponsesRequest(chatRequest: Fields): Fields {
  const {
    api: _api,
    seed: _seed,
    messages,
    max_tokens,
    max_completion_tokens,
    reasoning_effort: effort,
    response_format: format,
    verbosity,
    tools,
    tool_choice,
    ...shared
  } = chatRequest;
  const request: Fields = {
    input: (messages as Message[]).flatMap(inputItems),
    max_output_tokens: max_completion_tokens ?? max_tokens,
    // Unlike Chat Completions, this API keeps every exchange unless it is told not to.
    store: false,
    tools: Array.isArray(tools) ? tools.map(asTool) : tools,
    tool_choice: unnested(tool_choice),
    ...shared,
  };
  if (effort) request.reasoning = { effort, ...shared.reasoning as Fields };
  if (format || verbosity) {
    request.text = { format: unnested(format), verbosity, ...shared.text as Fields };
  }
  return request;
}

/** Chat Completions writes `{ type: "x", x: { …fields } }`, and this API `{ type: "x", …fields }`. */
function unnested(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const { [value.type as string]: fields, ...others } = value;
  return isRecord(fields) ? { ...others, ...fields } : value;
}

/** A chat's function is strict only if it says so, whereas this API would make it strict. */
function asTool(tool: Fields): unknown {
  return tool?.function ? { strict: false, ...unnested(tool) as Fields } : unnested(tool);
}

function inputItems({ role, content, tool_calls, tool_call_id }: Message): Fields[] {
  const parts = Array.isArray(content) ? content.map((part) => inputPart(part, role)) : content;
  if (role === "tool") {
    return [{ type: "function_call_output", call_id: tool_call_id, output: parts ?? "" }];
  }
  const calls = (tool_calls as Fields[] ?? [])
    .map((call) => ({ type: "function_call", call_id: call.id, ...call.function as Fields }));
  if (!parts && calls.length > 0) return calls;
  return [{ type: "message", role, content: parts ?? "" }, ...calls];
}

function inputPart(part: Fields, role: string): Fields {
  switch (part.type) {
    case "text":
      return { type: role === "assistant" ? "output_text" : "input_text", text: part.text };
    case "image_url": {
      const { url, detail = "auto" } = part.image_url as Fields;
      return { type: "input_image", image_url: url ?? part.image_url, detail };
    }
    case "file":
      return { type: "input_file", ...part.file as Fields };
    default:
      return part;
  }
}

/** A response as a chat completion. Anything else, such as an error, is returned as it is. */
export function asCompletion(body: unknown): unknown {
  const { status, incomplete_details, output, ...shared }: Response = Object(body);
  if (!Array.isArray(output) || !output.every((item) => item?.type)) return body;
  if (status !== "completed" && status !== "incomplete") return body;
  // The model's commentary on its own work is no part of the answer.
  const parts = output.flatMap((item) =>
    item.type === "message" && item.phase !== "commentary" ? item.content ?? [] : []
  );
  const calls = output.filter((item) =>
    item.type === "function_call" || item.type === "custom_tool_call"
  );
  const message = {
    content: parts.map((part) => "text" in part ? part.text : part.refusal).join(""),
    reasoning: output.some(({ type }) => type === "reasoning"),
    tool_calls: calls.map((call) => ({
      function: { name: call.name, arguments: "input" in call ? call.input : call.arguments },
    })),
  };
  // Ollama calls a response complete even when the limit cut it off.
  const isAtLimit = (shared.usage?.output_tokens ?? 0) >= (shared.max_output_tokens ?? Infinity);
  const whenWhole = calls.length > 0 ? "tool_calls" : "stop";
  const finish_reason = incomplete_details?.reason ??
    (status === "incomplete" || isAtLimit ? "length" : whenWhole);
  return { ...shared, choices: [{ message, finish_reason }] };
}
