/** A model's `Dialect`, kept in the journal: a batch's refusals may reach a later run than its own. */
import type { ChatRequest } from "../../calls.ts";
import { Dialect } from "../http/dialect.ts";
import type { Journal } from "../../store/journal.ts";

/** What `Dialect.adapt` takes. */
type Refusal = Parameters<Dialect["adapt"]>;

export class BatchWording {
  #journal: Journal;
  #url: string;
  #name: string;
  #refusals: Refusal[];
  #dialects = new Map<number, Dialect>();

  constructor(journal: Journal, url: string, model: string) {
    this.#journal = journal;
    this.#url = url;
    this.#name = `${model} at ${url}`;
    this.#refusals = journal.read<Refusal[]>("batch refusals", this.#name) ?? [];
  }

  /** The number of the present wording. */
  get latest(): number {
    return this.#refusals.length;
  }

  body(request: ChatRequest, wording: number): Record<string, unknown> {
    return this.#dialects.getOrInsertComputed(wording, () => this.#dialect(wording)).body(request);
  }

  omitsTemperature(request: ChatRequest): boolean {
    return !("temperature" in this.body(request, this.latest));
  }

  /** Learns from a refusal of the request in that wording, and says whether it now reads otherwise. */
  adapt(request: ChatRequest, wording: number, complaint: string): boolean {
    const bare = { ...request, messages: [] };
    const sent = this.body(bare, wording);
    const dialect = this.#dialect(this.latest);
    const isReworded = dialect.adapt(bare, sent, complaint);
    if (JSON.stringify(dialect.body(bare)) !== JSON.stringify(this.body(bare, this.latest))) {
      this.#refusals.push([bare, sent, complaint]);
      this.#journal.write([{ kind: "batch refusals", name: this.#name, value: this.#refusals }]);
    }
    return isReworded;
  }

  #dialect(wording: number): Dialect {
    const dialect = new Dialect(this.#url);
    for (const refusal of this.#refusals.slice(0, wording)) dialect.adapt(...refusal);
    return dialect;
  }
}
