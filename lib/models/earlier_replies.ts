/** The replies that a try may reuse from earlier tries, looked up by request, not by version. */
import { hashOf } from "../hash.ts";
import {
  DAY_MS,
  type Entry,
  ifReadable,
  Journal,
  type Purpose,
  wasWrittenWithin,
} from "../store/journal.ts";

/** A try's place in its series. */
export interface TryScope {
  /** A hash of its versions. */
  id: string;
  /** The folders whose calls it may reuse, its own first. */
  folders: string[];
  seed: number;
  /** The versions that are identical to another one. They must not share an answer or a seed. */
  twins: string[];
  /** Whether latency is the deciding metric, in which case no earlier answer is reused. */
  isTimed: boolean;
}

/** A call's cache key across tries. It omits the version's name, and the seed derived from it. */
export function requestKey(
  asked: { identity: string; request: unknown; query: string; round: number },
  { seed }: TryScope,
): string {
  const { identity, request, query, round } = asked;
  return hashOf(identity, { ...request as object, model: undefined, seed }, query, round);
}

/** For `--fresh`: these versions will replay and reuse no call that was made before now. */
export function setAside(journal: Journal, purpose: Purpose, { id }: TryScope): void {
  journal.startGeneration(purpose);
  journal.write([{ kind: `fresh ${purpose}`, name: id, value: Date.now() }]);
}

export class EarlierReplies {
  #journals = new DisposableStack();
  #byRequest = new Map<string, { journal: Journal; id: number; at: string }[]>();

  /** `withOwn` also includes the try's own calls, however old, which a run would replay. */
  constructor(own: Journal, private readonly scope: TryScope, withOwn = false) {
    const sinceOf = (purpose: Purpose): number =>
      Math.max(own.read<number>(`fresh ${purpose}`, scope.id) ?? 0, Date.now() - DAY_MS);
    const since = {
      answer: scope.isTimed ? Date.now() + DAY_MS : sinceOf("answer"),
      judge: sinceOf("judge"),
    };
    for (const folder of scope.folders) {
      const versions = withOwn && folder === scope.folders[0] ? scope.id : undefined;
      // This spares opening, and migrating, the many old folders of a long series.
      if (!versions && !wasWrittenWithin(1, folder)) continue;
      ifReadable(() => {
        const journal = this.#journals.use(new Journal(folder, "follow"));
        for (const { request, id, at } of journal.acceptedSince(since, versions)) {
          this.#byRequest.getOrInsert(request, []).push({ journal, id, at });
        }
      });
    }
  }

  get isEmpty(): boolean {
    return this.#byRequest.size === 0;
  }

  /** The latest reply to a request. A version prefers its own, which was sampled with its seed. */
  find(request: string, version?: string): Entry | undefined {
    const replies = (this.#byRequest.get(request) ?? [])
      .sort((a, b) => Date.parse(b.at) - Date.parse(a.at))
      .flatMap(({ journal, id }) => journal.acceptedCall(id)?.entry ?? []);
    const own = replies.find((reply) => reply.version === version);
    return own ?? (this.scope.twins.includes(version!) ? undefined : replies[0]);
  }

  [Symbol.dispose](): void {
    this.#journals.dispose();
  }
}
