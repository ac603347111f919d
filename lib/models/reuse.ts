/** What a try may take from the earlier tries of its series: a day's replies, of the same model. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { hashOf } from "../hash.ts";
import { EarlierCalls } from "../store/earlier_calls.ts";
import type { Entry, Filing, Journal, Purpose } from "../store/journal.ts";

/** A try's place in its series. */
export interface TryScope {
  /** The same for as long as the versions are. */
  id: string;
  /** Of the whole series, its own first. */
  folders: string[];
  seed: number;
  /** The versions that share their text with another. They must not share an answer, nor a seed. */
  twins: string[];
  /** Whether latency decides, so that no answer of another time will do. */
  isTimed: boolean;
  /** What `--fresh` has just set aside. */
  fresh: Purpose[];
}

const DAY_MS = 86_400_000;

/** Older replies are not reused: those of yesterday, and those from before the try's last `--fresh`. */
export function reusableSince(journal: Journal, scope: TryScope, purpose: Purpose): string {
  const afresh = scope.fresh.includes(purpose)
    ? Date.now()
    : journal.read<number>(`fresh ${purpose}`, scope.id) ?? 0;
  return new Date(Math.max(afresh, Date.now() - DAY_MS)).toISOString();
}

/** What an answer's call is known by in a series: no version's name, nor the seed made from it. */
export function requestKey(
  asked: { identity: string; request: unknown; query: string; round: number },
  { seed }: TryScope,
): string {
  const { identity, request, query, round } = asked;
  return hashOf(identity, { ...request as object, model: undefined, seed }, query, round);
}

/** A version takes what it asked for itself. Another's was sampled with that one's seed. */
export function chooseAmong(
  replies: Iterable<Entry>,
  version: string | undefined,
  { twins }: TryScope,
): Entry | undefined {
  let latest;
  for (const reply of replies) {
    if (reply.version === version) return reply;
    latest ??= reply;
  }
  return twins.includes(version!) ? undefined : latest;
}

export class Reuse {
  #since: Record<Purpose, string>;
  #earlier?: EarlierCalls;
  /** By route: the model that answered last, as its server names it. */
  #serving = new Map<string, string | undefined>();
  /** By route, until its model is known: the calls under way. */
  #asking = new Map<string, Set<Promise<unknown>>>();

  constructor(journal: Journal, readonly scope: TryScope) {
    journal.enterTry(scope.id);
    journal.write(
      scope.fresh.map((purpose) => ({
        kind: `fresh ${purpose}`,
        name: scope.id,
        value: Date.now(),
      })),
    );
    const [answer, judge] = (["answer", "judge"] as const).map((purpose) =>
      reusableSince(journal, scope, purpose)
    );
    this.#since = { answer, judge };
  }

  /** The series' reply, which will do if its model still serves. */
  candidate({ purpose, request }: Filing, version?: string): Entry | undefined {
    this.#earlier ??= new EarlierCalls(this.scope.folders, Object.values(this.#since).sort()[0]);
    const recent = this.#earlier.find(request).filter(({ at }) => at >= this.#since[purpose]);
    return chooseAmong(recent, version, this.scope);
  }

  /**
   * Gives `candidate` if its model is the one that serves now, or else what `ask` gives. A new call
   * to the same route shows that at no cost. Where there is none, one reusable call is made anew.
   */
  async unlessChanged<T>(
    route: string,
    candidate: Entry | undefined,
    { reuse, ask }: { reuse(entry: Entry): Promise<T>; ask(): Promise<T> },
  ): Promise<T> {
    const model = candidate?.reply?.model;
    const asking = this.#asking.getOrInsertComputed(route, () => new Set());
    while (model && !this.#serving.has(route)) {
      await nextTurn();
      const [first] = asking;
      if (!first) break;
      await first;
    }
    if (candidate && (!model || this.#serving.get(route) === model)) return await reuse(candidate);
    const answer = ask();
    if (!this.#serving.has(route)) {
      const ended: Promise<unknown> = answer.catch(() => {}).finally(() => asking.delete(ended));
      asking.add(ended);
    }
    return await answer;
  }

  noteServed(route: string, model?: string): void {
    this.#serving.set(route, model);
  }

  [Symbol.dispose](): void {
    this.#earlier?.[Symbol.dispose]();
  }
}
