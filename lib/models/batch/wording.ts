/** A model's `Dialect`, stored in the journal, since a later run may collect a batch's refusals. */
import type { ChatRequest } from "../../calls.ts";
import { Dialect } from "../http/dialect.ts";
import type { Journal } from "../../store/journal.ts";

/** The arguments of `Dialect.adapt`. */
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

  /** The current wording's number, which is the count of refusals learnt from so far. */
  get latest(): number {
    return this.#refusals.length;
  }

  body(request: ChatRequest): Record<string, unknown> {
    return this.#dialect.body(request);
  }

  /** Learns from a refusal of the request in that `wording`. Returns whether its body changed. */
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
