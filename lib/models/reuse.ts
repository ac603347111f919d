/** Ensures that a try uses replies, its own or reused, only from the model that is served now. */
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Reply } from "../calls.ts";
import type { Entry, Journal, Purpose } from "../store/journal.ts";
import { EarlierReplies, type TryScope } from "./earlier_replies.ts";

/** A server names the model that answered, and so may an app. */
function modelOf(reply?: Reply): string | undefined {
  return reply?.model ?? reply?.appModel;
}

/** The time span of one model's replies in a try, in milliseconds since the epoch. */
interface Period {
  firstAnswered: number;
  lastAsked: number;
}

/** Where a call goes: a model's server or one of the user's apps, and what for. */
export interface Source {
  route: string;
  purpose: Purpose;
}

export class Reuse {
  #earlier?: EarlierReplies;
  /** By route: the models that have given new replies. A router has several. */
  #serving = new Map<string, Set<string | undefined>>();
  /** By route, until its model is known: the calls under way. */
  #asking = new Map<string, Set<Promise<unknown>>>();
  /** The periods of the replies that this try uses, by purpose, route and model. */
  #used: Record<Purpose, Map<string, Map<string, Period>>> = {
    answer: new Map(),
    judge: new Map(),
  };
  #replaced = new Set<Period | undefined>();

  constructor(private readonly journal: Journal, readonly scope: TryScope) {}

  /** An earlier try's reply, which will do if its model still serves. */
  candidate(request: string, version?: string): Entry | undefined {
    this.#earlier ??= new EarlierReplies(this.journal, this.scope);
    return this.#earlier.find(request, version);
  }

  /**
   * Takes `entry` if its model still serves, and otherwise asks. A new call to the same route shows
   * that at no cost. Where none is under way, one reusable call is made anew.
   */
  async ifStillServed<T>(
    { route }: Source,
    entry: Entry,
    take: () => Promise<T>,
    ask: () => Promise<T>,
  ): Promise<T> {
    const model = modelOf(entry.reply);
    while (model && !this.#serving.has(route)) {
      await nextTurn();
      const [first] = this.#asking.get(route) ?? [];
      if (!first) break;
      await first;
    }
    return await (!model || this.#serving.get(route)?.has(model) ? take() : ask());
  }

  noteAsking({ route }: Source, answer: Promise<unknown>): void {
    if (this.#serving.has(route)) return;
    const asking = this.#asking.getOrInsertComputed(route, () => new Set());
    const ended: Promise<unknown> = answer.catch(() => {}).finally(() => asking.delete(ended));
    asking.add(ended);
  }

  noteServed({ route }: Source, reply: Reply): void {
    this.#serving.getOrInsertComputed(route, () => new Set()).add(modelOf(reply));
  }

  noteUsed({ route, purpose }: Source, reply: Reply, at: string): void {
    const model = modelOf(reply);
    if (!model) return;
    const answered = Date.parse(at);
    const asked = answered - 1000 * (reply.latencySec ?? 0);
    const period = this.#used[purpose].getOrInsertComputed(route, () => new Map())
      .getOrInsert(model, { firstAnswered: answered, lastAsked: asked });
    period.firstAnswered = Math.min(period.firstAnswered, answered);
    period.lastAsked = Math.max(period.lastAsked, asked);
  }

  /**
   * Finds the models that seem to have been replaced during this try: another began to answer, and
   * they never did again. Their replies are then used only once they are seen to serve again.
   */
  findReplaced(): string[] {
    const names = new Set<string>();
    for (const [route, models] of [...this.#used.answer, ...this.#used.judge]) {
      const newest = Math.max(...models.values().map(({ firstAnswered }) => firstAnswered));
      for (const [model, period] of models) {
        if (Math.max(period.firstAnswered, period.lastAsked) >= newest) continue;
        names.add(model);
        this.#replaced.add(period);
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
