/** What a try may take from the earlier tries of its series: a day's replies, of the same model. */
import { setImmediate as nextTurn } from "node:timers/promises";
import { hashOf } from "../hash.ts";
import { EarlierCalls } from "../store/earlier_calls.ts";
import type { Entry, Journal, Purpose } from "../store/journal.ts";

/** A try's place in its series. */
export interface TryScope {
  /** The same for as long as the versions are. */
  id: string;
  /** Of the whole series, its own among them. */
  folders: string[];
  /** By version: what tells its answers from those of another version with the same text. */
  samples: Record<string, unknown>;
  /** What must be asked now, whatever the series has. */
  fresh: Purpose[];
}

/** It is stored, so that a resumed try and a rerun take the very same replies. Times are ISO 8601. */
export interface TryState {
  began: string;
  /** Older replies are not reused. */
  since: Record<Purpose, string>;
  /** By route: the model that has answered in this try, as its server names it. */
  served: Record<string, string | null>;
}

const DAY_MS = 86_400_000;

export function stateOf(journal: Journal, { id, fresh }: TryScope): TryState {
  const now = new Date().toISOString();
  const dayAgo = new Date(Date.now() - DAY_MS).toISOString();
  const state = journal.read<TryState>("try", id) ?? {
    // The calls that release 0.1.0 stored belong to the first try that finds them.
    began: journal.read("tryless calls") ? "" : now,
    since: { answer: dayAgo, judge: dayAgo },
    served: {},
  };
  for (const purpose of fresh) state.since[purpose] = now;
  return state;
}

/** What an answer's call is known by in a series: no version's name, nor the seed made from it. */
export function requestKey(
  { identity, request, query, round }: {
    identity: string;
    request: unknown;
    query: string;
    round: number;
  },
  sample: unknown,
): string {
  return hashOf(
    identity,
    { ...request as object, model: undefined, seed: undefined },
    query,
    round,
    sample,
  );
}

export class Reuse {
  #state: TryState;
  #earlier?: EarlierCalls;
  /** By route, until its model is known: the calls under way. */
  #asking = new Map<string, Set<Promise<unknown>>>();

  constructor(private readonly journal: Journal, readonly scope: TryScope) {
    this.#state = stateOf(journal, scope);
    journal.write([{ kind: "try", name: scope.id, value: this.#state }, {
      kind: "tryless calls",
      value: false,
    }]);
  }

  /** Whether this very try asked it. */
  isOwn({ at }: Entry): boolean {
    return at >= this.#state.began;
  }

  /** The reply to reuse, if its model still serves: the journal's own, or else the series' latest. */
  candidate(purpose: Purpose, request: string, own?: Entry): Entry | undefined {
    const { since } = this.#state;
    this.#earlier ??= new EarlierCalls(this.scope.folders, Object.values(since).sort()[0]);
    const found = own && own.at >= since[purpose] ? own : this.#earlier.find(request);
    return found && found.at >= since[purpose] ? found : undefined;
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
    const { served } = this.#state;
    const model = candidate?.reply?.model;
    const asking = this.#asking.getOrInsertComputed(route, () => new Set());
    while (model && !(route in served)) {
      await nextTurn();
      const [first] = asking;
      if (!first) break;
      await first;
    }
    if (candidate && (!model || served[route] === model)) return await reuse(candidate);
    const answer = ask();
    if (!(route in served)) {
      const ended: Promise<unknown> = answer.catch(() => {}).finally(() => asking.delete(ended));
      asking.add(ended);
    }
    return await answer;
  }

  noteServed(route: string, model?: string): void {
    if (route in this.#state.served) return;
    this.#state.served[route] = model ?? null;
    this.journal.write([{ kind: "try", name: this.scope.id, value: this.#state }]);
  }

  [Symbol.dispose](): void {
    this.#earlier?.[Symbol.dispose]();
  }
}
