/** Generates replies with llama.cpp, through node-llama-cpp. */
import { availableParallelism } from "node:os";
import {
  type GbnfJsonSchema,
  getLlama,
  type LlamaContextSequence,
  LlamaGrammarEvaluationState,
  LlamaLogLevel,
  type LlamaModel,
  type Token,
} from "node-llama-cpp";
import { InputError, messageOf, RunError } from "../../errors.ts";
import { CallFailed, type ChatRequest, type Reply } from "../../calls.ts";
import { watchFreeCores } from "./cores.ts";
import type { Sampling } from "./params.ts";
import { type PromptEncoder, promptEncoder } from "./prompt.ts";

const SMALLEST_CONTEXT = 4096;

const llama = await getLlama({
  build: "never",
  // Metal comes in the Mac's own package; the other GPU builds are not fetched.
  gpu: Deno.build.target === "aarch64-apple-darwin" ? "metal" : false,
  logLevel: LlamaLogLevel.error,
});
const CORES = Math.min(llama.cpuMathCores, availableParallelism());
const freeCores = watchFreeCores(CORES);

/** One loaded model. It takes one call at a time. */
export class Engine {
  #model: LlamaModel;
  #encode: PromptEncoder;
  #sequence?: LlamaContextSequence;
  #contextSize = 0;

  private constructor(model: LlamaModel) {
    this.#model = model;
    this.#encode = promptEncoder(model);
  }

  static async load(modelPath: string): Promise<Engine> {
    try {
      return new Engine(await llama.loadModel({ modelPath }));
    } catch (error) {
      if (error instanceof InputError) throw error;
      throw new InputError(
        `Cannot load ${modelPath}: ${messageOf(error)}. The file may be damaged, too large for ` +
          `the memory, or of an architecture that llama.cpp ${llama.llamaCppRelease.release} lacks.`,
      );
    }
  }

  async reply({ messages, maxTokens }: ChatRequest, options: Sampling): Promise<Reply> {
    const model = this.#model;
    const prompt = this.#encode(messages, options.templateVariables);
    const room = Math.min(maxTokens, model.trainContextSize - prompt.length);
    if (prompt.length >= model.trainContextSize) {
      throw new CallFailed(
        `the prompt has ${prompt.length} tokens, and the model's context holds ` +
          `${model.trainContextSize} with the answer`,
      );
    }
    const sequence = await this.#emptySequence(prompt.length + room);
    const grammarEvaluationState = options.schema && await this.#grammarOf(options.schema);

    const started = performance.now();
    const tokens: Token[] = [];
    let finishReason = "length";
    const settings = { ...options.sampling, grammarEvaluationState, yieldEogToken: true };
    const stopAt = (text: string) =>
      Math.min(...options.stops.map((stop) => text.indexOf(stop)).filter((index) => index >= 0));
    llama.maxThreads = freeCores();
    for await (const token of sequence.evaluate(prompt, settings)) {
      llama.maxThreads = freeCores();
      tokens.push(token);
      const stopped = model.isEogToken(token) ||
        options.stops.length > 0 && stopAt(model.detokenize(tokens)) < Infinity;
      if (stopped) finishReason = "stop";
      if (stopped || tokens.length >= room) break;
    }
    const latencySec = (performance.now() - started) / 1000;

    const text = model.detokenize(tokens);
    // The end token is counted, as llama.cpp's server counts it.
    const usage = { input: prompt.length, output: tokens.length };
    return { text: text.slice(0, stopAt(text)), finishReason, usage, latencySec };
  }

  /**
   * Nothing of the last call is kept: a shared prefix would change the rounding, and make the
   * version that runs second look faster. The size depends on this call alone too, since some
   * models scale positions by it.
   */
  async #emptySequence(tokens: number): Promise<LlamaContextSequence> {
    const roomy = Math.max(SMALLEST_CONTEXT, 2 ** Math.ceil(Math.log2(tokens)));
    const contextSize = Math.min(roomy, this.#model.trainContextSize);
    if (!this.#sequence || contextSize !== this.#contextSize) {
      await this.#sequence?.context.dispose();
      llama.maxThreads = CORES; // A context never takes more threads than it was made with.
      // With flash attention, the rounding would depend on the number of threads.
      const context = await this.#model.createContext({ contextSize, flashAttention: false })
        .catch((error) => {
          throw new RunError(`Cannot make room for ${contextSize} tokens: ${messageOf(error)}`);
        });
      this.#sequence = context.getSequence();
      this.#contextSize = contextSize;
    }
    await this.#sequence.clearHistory();
    return this.#sequence;
  }

  async #grammarOf(schema: object): Promise<LlamaGrammarEvaluationState> {
    const padded = await llama.createGrammarForJsonSchema<GbnfJsonSchema>(schema as GbnfJsonSchema);
    // The library ends the JSON with blank lines, which a model can go on writing to its limit.
    const rules = padded.grammar.replace(String.raw` "\n\n\n\n" [\n]*`, "");
    const grammar = await llama.createGrammar({ grammar: rules });
    return new LlamaGrammarEvaluationState({ model: this.#model, grammar });
  }
}
