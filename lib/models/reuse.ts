/** What a try may take from earlier runs: a day's replies, of the model that serves now. */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Reply } from "../calls.ts";
import { hashOf } from "../hash.ts";
import { EarlierCalls } from "../store/earlier_calls.ts";
import {
  type Entry,
  type Filing,
  type Journal,
  type Purpose,
  wasWrittenSince,
} from "../store/journal.ts";

/** A try's place in its series. */
export interface TryScope {
  /** A hash of its versions. */
  id: string;
  /** Those whose calls it may reuse, its own first. */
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

/** The other folders that may have left calls in a batch or a queue, which keeps them for a week. */
export function foldersHoldingCalls({ folders }: TryScope): string[] {
  return folders.slice(1).filter((folder) => wasWrittenSince(folder, Date.now() - 7 * DAY_MS));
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

/** A server names the model that answered, and so may an app. */
function modelOf(reply?: Reply): string | undefined {
  return reply?.model ?? reply?.appModel;
}

/** When a model's replies to one try were made, in milliseconds. */
interface Service {
  firstAnswered: number;
  lastAsked: number;
}

/** Where a call goes: a model's server or one of the user's apps, and what for. */
export interface Source {
  route: string;
  purpose: Purpose;
}

export class Reuse {
  #since: Record<Purpose, string>;
  #earlier?: EarlierCalls;
  /** By route: the models that have given new replies. A router has several. */
  #serving = new Map<string, Set<string | undefined>>();
  /** By route, until its model is known: the calls under way. */
  #asking = new Map<string, Set<Promise<unknown>>>();
  /** By purpose, route and model, of the replies that this try uses. */
  #used: Record<Purpose, Map<string, Map<string, Service>>> = {
    answer: new Map(),
    judge: new Map(),
  };
  #replaced = new Set<Service | undefined>();

  constructor(journal: Journal, readonly scope: TryScope) {
    journal.write(
      scope.fresh.map((purpose) => ({
        kind: `fresh ${purpose}`,
        name: scope.id,
        value: Date.now(),
      })),
    );
    this.#since = {
      answer: reusableSince(journal, scope, "answer"),
      judge: reusableSince(journal, scope, "judge"),
    };
  }

  /** An earlier try's reply, which will do if its model still serves. */
  candidate({ purpose, request }: Filing, version?: string): Entry | undefined {
    this.#earlier ??= new EarlierCalls(this.scope.folders, Object.values(this.#since).sort()[0]);
    if (this.#earlier.isEmpty) return undefined;
    const recent = this.#earlier.find(request).filter(({ at }) => at >= this.#since[purpose]);
    return chooseAmong(recent, version, this.scope);
  }

  /**
   * Reuses `entry` if its model still serves, and otherwise asks. A new call to the same route shows
   * that at no cost. Where none is under way, one reusable call is made anew.
   */
  async ifStillServed<T>(
    route: string,
    entry: Entry,
    { reuse, ask }: { reuse(): Promise<T>; ask(): Promise<T> },
  ): Promise<T> {
    const model = modelOf(entry.reply);
    while (model && !this.#serving.has(route)) {
      await nextTurn();
      const [first] = this.#asking.get(route) ?? [];
      if (!first) break;
      await first;
    }
    return await (!model || this.#serving.get(route)?.has(model) ? reuse() : ask());
  }

  noteAsking(route: string, answer: Promise<unknown>): void {
    if (this.#serving.has(route)) return;
    const asking = this.#asking.getOrInsertComputed(route, () => new Set());
    const ended: Promise<unknown> = answer.catch(() => {}).finally(() => asking.delete(ended));
    asking.add(ended);
  }

  noteServed(route: string, reply: Reply): void {
    this.#serving.getOrInsertComputed(route, () => new Set()).add(modelOf(reply));
  }

  noteUsed({ route, purpose }: Source, reply: Reply, at: string): void {
    const model = modelOf(reply);
    if (!model) return;
    const answered = Date.parse(at);
    const asked = answered - 1000 * (reply.latencySec ?? 0);
    const service = this.#used[purpose].getOrInsertComputed(route, () => new Map())
      .getOrInsert(model, { firstAnswered: answered, lastAsked: asked });
    service.firstAnswered = Math.min(service.firstAnswered, answered);
    service.lastAsked = Math.max(service.lastAsked, asked);
  }

  /**
   * Finds the models that seem to have been replaced during this try: another began to answer, and
   * they never did again. Their replies are then used only once they are seen to serve again.
   */
  findReplaced(): string[] {
    const names = new Set<string>();
    for (const [route, models] of [...this.#used.answer, ...this.#used.judge]) {
      const newest = Math.max(...models.values().map(({ firstAnswered }) => firstAnswered));
      for (const [model, service] of models) {
        if (Math.max(service.firstAnswered, service.lastAsked) >= newest) continue;
        names.add(model);
        this.#replaced.add(service);
        this.#serving.delete(route);
      }
    }
    return [...names];
  }

  seemsReplaced({ route, purpose }: Source, { reply }: Entry): boolean {
    return this.#replaced.size > 0 &&
      this.#replaced.has(this.#used[purpose].get(route)?.get(modelOf(reply)!));
  }

  [Symbol.dispose](): void {
    this.#earlier?.[Symbol.dispose]();
  }
}
