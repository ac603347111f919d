import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs } from "ai";
import { env } from "node:process";
import { countNails } from "@/shop/tools";

const provider = createOpenAICompatible({ name: "test", baseURL: env.OPENAI_BASE_URL! });

export async function answer({ question }, { model, params }) {
  const { text, steps, totalUsage, response } = await generateText({
    model: provider(model),
    prompt: `${params.instruction} ${question}`,
    tools: { countNails },
    stopWhen: stepCountIs(3),
  });
  return { answer: text, steps, usage: totalUsage, model: response.modelId };
}
