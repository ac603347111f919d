/** A model's `Dialect`, kept in the journal: a batch's refusals may reach a later run than its own. */
import type { ChatRequest } from "../../calls.ts";
import { Dialect } from "../http/dialect.ts";
import type { Journal } from "../../store/journal.ts";

/** What `Dialect.adapt` takes. */
type Refusal = Parameters<Dialect["adapt"]>;

export class BatchWording {
  #name: string;
  #refusals: Refusal[];
  #dialect: Dialect;

  constructor(private readonly journal: Journal, private readonly url: string, model: string) {
    this.#name = `${model} at ${url}`;
    this.#refusals = journal.read<Refusal[]>("batch refusals", this.#name) ?? [];
    this.#dialect = this.#dialectAt(this.latest);
  }

  /** The number of the present wording. */
  get latest(): number {
    return this.#refusals.length;
  }

  body(request: ChatRequest): Record<string, unknown> {
    return this.#dialect.body(request);
  }

  /** Learns from a refusal of the request in that wording, and says whether it now reads otherwise. */
  adapt(request: ChatRequest, wording: number, complaint: string): boolean {
    const bare = { ...request, messages: [] };
    const before = JSON.stringify(this.body(bare));
    const refusal: Refusal = [bare, this.#dialectAt(wording).body(bare), complaint];
    const isReworded = this.#dialect.adapt(...refusal);
    if (JSON.stringify(this.body(bare)) !== before) {
      this.#refusals.push(refusal);
      this.journal.write([{ kind: "batch refusals", name: this.#name, value: this.#refusals }]);
    }
    return isReworded;
  }

  #dialectAt(wording: number): Dialect {
    const dialect = new Dialect(this.url);
    for (const refusal of this.#refusals.slice(0, wording)) dialect.adapt(...refusal);
    return dialect;
  }
}
