/**
 * Converts a SmolLM2 model from safetensors to GGUF, in F16.
 * The format: https://github.com/ggml-org/ggml/blob/master/docs/gguf.md
 */
import { Buffer } from "node:buffer";
import { open, writeFile } from "node:fs/promises";
import { InputError } from "../../errors.ts";

/** The fields of `config.json` that matter here. */
interface Config {
  model_type: string;
  rope_scaling?: unknown;
  rope_theta: number;
  rms_norm_eps: number;
  max_position_embeddings: number;
  hidden_size: number;
  intermediate_size: number;
  num_hidden_layers: number;
  num_attention_heads: number;
  num_key_value_heads: number;
  vocab_size: number;
  bos_token_id: number;
  eos_token_id: number;
}

/** The fields of `tokenizer.json` that matter here. */
interface Tokenizer {
  pre_tokenizer?: { pretokenizers?: { type: string }[] };
  added_tokens: { id: number; content: string; special: boolean }[];
  model: { vocab: Record<string, number>; merges: (string | string[])[] };
}

/** A model as the hub holds it. `weights` is the path of its safetensors file. */
export interface Checkpoint {
  config: Config;
  tokenizer: Tokenizer;
  chatTemplate?: string;
  weights: string;
}

interface Tensor {
  name: string;
  shape: number[];
  /** Where its BF16 values are in the safetensors file. */
  position: number;
  count: number;
}

const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, bool: 7, string: 8, array: 9 };
const TOKEN = { normal: 1, control: 3, userDefined: 4 };
const TENSOR_NAMES: Record<string, string> = {
  "embed_tokens": "token_embd",
  "norm": "output_norm",
  "lm_head": "output",
  "input_layernorm": "attn_norm",
  "post_attention_layernorm": "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

/** Whether it is a plain Llama with SmolLM's tokenizer. Any other would convert, and talk nonsense. */
export function isConvertible(config: Config, tokenizer: Tokenizer): boolean {
  const steps = tokenizer.pre_tokenizer?.pretokenizers?.map(({ type }) => type);
  return config.model_type === "llama" && !config.rope_scaling &&
    steps?.join() === "Digits,ByteLevel";
}

/** Writes the GGUF file, holding one tensor in memory at a time. */
export async function convert(source: Checkpoint, target: string): Promise<void> {
  await using weights = await open(source.weights);
  const read = async (position: number, length: number) =>
    (await weights.read(Buffer.alloc(length), 0, length, position)).buffer;
  const headerLength = Number((await read(0, 8)).readBigUInt64LE());
  const { __metadata__, ...entries } = JSON.parse((await read(8, headerLength)).toString());
  const tensors = Object.keys(entries).map((key): Tensor => {
    const { dtype, shape, data_offsets: [start, end] } = entries[key];
    const [, layer, part] = /^(?:model\.)?(?:layers\.(\d+)\.)?(.+)\.weight$/.exec(key) ?? [];
    if (dtype !== "BF16" || !TENSOR_NAMES[part]) {
      throw new InputError(
        `Cannot convert the tensor ${key} (${dtype}). Use a GGUF of this model.`,
      );
    }
    const name = `${layer ? `blk.${layer}.` : ""}${TENSOR_NAMES[part]}.weight`;
    return { name, shape, position: 8 + headerLength + start, count: (end - start) / 2 };
  });

  async function* pieces(): AsyncGenerator<Uint8Array> {
    const header = headerOf(metadataOf(source), tensors);
    yield Buffer.concat([header], aligned(header.length));
    for (const tensor of tensors) {
      yield valuesOf(tensor, await read(tensor.position, 2 * tensor.count), source.config);
    }
  }
  await writeFile(target, pieces(), { flush: true });
}

function headerOf(metadata: Record<string, Buffer>, tensors: Tensor[]): Buffer {
  const pairs = Object.entries(metadata);
  const pieces = [Buffer.from("GGUF"), u32(3), u64(tensors.length), u64(pairs.length)];
  for (const [key, value] of pairs) pieces.push(text(key), value);
  let offset = 0;
  for (const tensor of tensors) {
    const { name, shape } = tensor;
    pieces.push(text(name), u32(shape.length), ...shape.toReversed().map(u64));
    pieces.push(u32(isNorm(tensor) ? 0 : 1), u64(offset)); // 0 is F32, 1 is F16.
    offset += sizeOf(tensor);
  }
  return Buffer.concat(pieces);
}

function metadataOf({ config, tokenizer, chatTemplate }: Checkpoint): Record<string, Buffer> {
  const value = (type: number, ...bytes: Uint8Array[]) => Buffer.concat([u32(type), ...bytes]);
  const string = (content: string) => value(TYPE.string, text(content));
  const integer = (number: number) => value(TYPE.uint32, u32(number));
  const float = (number: number) =>
    value(TYPE.float32, Buffer.from(Float32Array.of(number).buffer));
  const array = (type: number, items: Buffer[]) =>
    value(TYPE.array, u32(type), u64(items.length), Buffer.concat(items));

  const tokens = Array.from({ length: config.vocab_size }, (_, id) => `[PAD${id}]`);
  const kinds = tokens.map(() => TOKEN.normal);
  for (const [token, id] of Object.entries(tokenizer.model.vocab)) tokens[id] = token;
  for (const { id, content, special } of tokenizer.added_tokens) {
    tokens[id] = content;
    kinds[id] = special ? TOKEN.control : TOKEN.userDefined;
  }
  const merges = tokenizer.model.merges.map((pair) => [pair].flat().join(" "));
  return {
    "general.architecture": string("llama"),
    "general.file_type": integer(1), // Mostly F16.
    "llama.context_length": integer(config.max_position_embeddings),
    "llama.embedding_length": integer(config.hidden_size),
    "llama.feed_forward_length": integer(config.intermediate_size),
    "llama.block_count": integer(config.num_hidden_layers),
    "llama.attention.head_count": integer(config.num_attention_heads),
    "llama.attention.head_count_kv": integer(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": float(config.rms_norm_eps),
    "llama.rope.freq_base": float(config.rope_theta),
    "tokenizer.ggml.model": string("gpt2"),
    "tokenizer.ggml.pre": string("smollm"),
    "tokenizer.ggml.tokens": array(TYPE.string, tokens.map(text)),
    "tokenizer.ggml.token_type": array(TYPE.int32, kinds.map(u32)),
    "tokenizer.ggml.merges": array(TYPE.string, merges.map(text)),
    "tokenizer.ggml.bos_token_id": integer(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": integer(config.eos_token_id),
    "tokenizer.ggml.add_bos_token": value(TYPE.bool, Uint8Array.of(0)),
    ...(chatTemplate && { "tokenizer.chat_template": string(chatTemplate) }),
  };
}

function valuesOf(tensor: Tensor, bytes: Buffer, config: Config): Uint8Array {
  // A BF16 is the upper half of an F32.
  const bits = new Uint32Array(new Uint16Array(bytes.buffer, bytes.byteOffset, tensor.count));
  for (let index = 0; index < bits.length; index++) bits[index] <<= 16;
  const values = new Float32Array(bits.buffer);

  const output = new ArrayBuffer(sizeOf(tensor));
  const converted = isNorm(tensor) ? new Float32Array(output) : new Float16Array(output);
  if (/attn_[qk]\./.test(tensor.name)) {
    // The rotary embedding pairs a head's row i with row i + half in Transformers, and
    // neighbouring rows in llama.cpp.
    const [rows, width] = tensor.shape;
    const headRows = config.hidden_size / config.num_attention_heads;
    for (let row = 0; row < rows; row++) {
      const inHead = row % headRows;
      const from = row - inHead + (inHead >> 1) + (inHead % 2) * headRows / 2;
      converted.set(values.subarray(from * width, (from + 1) * width), row * width);
    }
  } else converted.set(values);
  return new Uint8Array(output);
}

/** llama.cpp wants the norms, which are the only vectors, in F32. */
const isNorm = (tensor: Tensor) => tensor.shape.length === 1;
const sizeOf = (tensor: Tensor) => aligned(tensor.count * (isNorm(tensor) ? 4 : 2));
const aligned = (size: number) => Math.ceil(size / ALIGNMENT) * ALIGNMENT;
const u32 = (number: number): Buffer => Buffer.from(Uint32Array.of(number).buffer);
const u64 = (number: number): Buffer => Buffer.from(BigUint64Array.of(BigInt(number)).buffer);
const text = (content: string): Buffer =>
  Buffer.concat([u64(Buffer.byteLength(content)), Buffer.from(content)]);
