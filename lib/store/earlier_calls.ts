/** The accepted calls in a series' journals, by what was asked and not by who asked it. */
import { type Entry, ifReadable, Journal, wasWrittenSince } from "./journal.ts";

export class EarlierCalls {
  #journals = new DisposableStack();
  #byRequest = new Map<string, { journal: Journal; id: number; at: string }[]>();

  /** Those made `since` a time in ISO 8601 and, in the first folder, all of `ownVersions`. */
  constructor(folders: string[], since: string, ownVersions?: string) {
    for (const folder of folders) {
      const own = folder === folders[0] ? ownVersions : undefined;
      // This spares opening, and migrating, the many old folders of a long series.
      if (!own && !wasWrittenSince(folder, Date.parse(since))) continue;
      ifReadable(() => {
        const journal = this.#journals.use(new Journal(folder, "follow"));
        for (const { request, id, at } of journal.acceptedSince(since, own)) {
          this.#byRequest.getOrInsert(request, []).push({ journal, id, at });
        }
      });
    }
  }

  get isEmpty(): boolean {
    return this.#byRequest.size === 0;
  }

  /** The replies to this request, the latest first. */
  *find(request: string): Generator<Entry> {
    const calls = this.#byRequest.get(request) ?? [];
    for (const { journal, id } of calls.sort((a, b) => +(a.at < b.at) - +(a.at > b.at))) {
      const call = journal.acceptedCall(id);
      if (call) yield call.entry;
    }
  }

  [Symbol.dispose](): void {
    this.#journals.dispose();
  }
}
