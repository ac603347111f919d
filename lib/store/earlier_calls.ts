/** The accepted calls in a series' journals, by what was asked and not by who asked it. */
import { InputError, RunError } from "../errors.ts";
import { type Entry, Journal } from "./journal.ts";

export class EarlierCalls {
  #journals: Journal[] = [];
  #latest = new Map<string, { journal: Journal; id: number; at: string }>();

  /** `since` is ISO 8601. A journal that cannot be read has nothing to offer. */
  constructor(folders: string[], since: string) {
    for (const folder of folders) {
      try {
        this.#index(new Journal(folder, "follow"), since);
      } catch (error) {
        if (!(error instanceof InputError || error instanceof RunError)) throw error;
      }
    }
  }

  has(request: string): boolean {
    return this.#latest.has(request);
  }

  find(request: string): Entry | undefined {
    const found = this.#latest.get(request);
    return found?.journal.acceptedCall(found.id)?.entry;
  }

  [Symbol.dispose](): void {
    for (const journal of this.#journals) journal[Symbol.dispose]();
  }

  #index(journal: Journal, since: string): void {
    this.#journals.push(journal);
    const calls = journal.acceptedSince(since);
    if (calls.length === 0) this.#journals.pop()![Symbol.dispose]();
    for (const { request, id, at } of calls) {
      if (!(this.#latest.get(request)?.at! > at)) this.#latest.set(request, { journal, id, at });
    }
  }
}
