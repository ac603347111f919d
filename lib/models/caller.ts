/** Every call goes through here: it checks the journal, reserves budget, then uses a transport. */
import { messageOf, RunError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import { afterThinking } from "../text/thinking.ts";
import { type Call, CallFailed, callId, NoReply, type Reply } from "../calls.ts";
import type { Entry, Filing, Found, Purpose } from "../store/journal.ts";
import { type Cost, costOf, type Tariff } from "./prices.ts";
import { requestKey } from "./earlier_replies.ts";
import type { Reuse, Source } from "./reuse.ts";
import type { RunContext } from "./run_context.ts";

/** Where requests of one kind go, and what they cost there. */
export interface Route<Request> {
  /** Identifies the endpoint and the model in a call's cache key. */
  identity: string;
  tariff: Tariff;
  /** A bound on one call's cost in USD. */
  mostCost(request: Request): number;
  send(call: Call<Request>, signal: AbortSignal): Promise<Reply>;
}

export interface Question<Request, T> {
  purpose: Purpose;
  query: string;
  round: number;
  /** Absent when judging, so that identical answers are judged once. */
  version?: string;
  /** The name of the user's scorer function, if that is what is called. Its reply is read raw. */
  scorer?: string;
  route: Route<Request>;
  request: Request;
  /** Parses the text after any thinking. A throw causes a retry, unless it is a `CallFailed`. */
  read(text: string, reply: Reply): T;
  /** The request to send at each attempt, given the last rejected reply. */
  reword?(rejected?: Reply): Request;
}

export interface Answer<T> {
  value: T;
  reply: Reply;
  cost: Cost;
  /** ISO 8601. */
  at: string;
  /** The id of its call in the journal. */
  call: number;
}

/** The outcome of one attempt, for progress and logs. */
export interface CallEvent {
  purpose: Purpose;
  version?: string;
  entry: Entry;
  cost: number | null;
  replayed: boolean;
}

/** Attempts that may each be paid for. A transport's retries of unpaid faults come on top. */
const ATTEMPTS = 4;
/** This many failed queries in a row mean that a setting is wrong, or that a service is down. */
const FAILURE_LIMIT = 20;

/** How a version, a scorer or the judge has fared in this run. */
interface Tally {
  answers: number;
  /** The queries that it has failed on since its last answer. */
  failed: Set<string>;
}

export class Caller {
  #unsettled = new Set<Promise<unknown>>();
  #tallies = new Map<string, Tally>();

  /** `reuse` is absent where the run is no try of a series. */
  constructor(
    private readonly run: RunContext,
    private readonly reuse: Reuse | undefined,
    private readonly onCall: (event: CallEvent) => void,
  ) {}

  /** Throws `CallFailed` when there is no usable reply. Any other error ends the run. */
  async ask<Request, T>(question: Question<Request, T>): Promise<Answer<T>> {
    const asking = this.#replayOrAsk(question);
    this.#unsettled.add(asking);
    try {
      const answer = await asking;
      const tally = this.#tallyOf(question);
      tally.answers++;
      tally.failed.clear();
      this.reuse?.noteUsed(sourceOf(question), answer.reply, answer.at);
      return answer;
    } finally {
      this.#unsettled.delete(asking);
    }
  }

  /** Resolves once the questions asked so far have ended, and so are in the journal. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#unsettled);
  }

  async #replayOrAsk<Request, T>(question: Question<Request, T>): Promise<Answer<T>> {
    const { reuse, run: { journal, signal } } = this;
    signal.throwIfAborted();
    const { purpose, query, round, version, scorer, route, request } = question;
    const { identity, tariff } = route;
    // A local model's request holds its path, whereas the identity names it without one.
    const logicalRequest = { ...request, model: undefined };
    const key = hashOf(purpose, identity, logicalRequest, query, round, version ?? scorer);
    const found = journal.find(key, purpose);
    const own = found.accepted;
    const inSeries = own?.request ??
      (reuse && version ? requestKey({ identity, request, query, round }, reuse.scope) : key);
    const filing = { key, purpose, request: inSeries };
    const source = sourceOf(question);

    const ask = (): Promise<Answer<T>> => {
      const answer = this.#askAnew(question, filing, found);
      reuse?.noteAsking(source, answer);
      return answer;
    };
    const replay = async (entry: Entry): Promise<Answer<T>> => {
      const [reply, at] = [entry.reply!, entry.at];
      const value = readReply(question, reply);
      if (value instanceof Error) return await ask();
      if (entry === own?.entry && !own.request) await journal.adopt(own.id, filing, entry);
      // The try keeps a copy, so that its folder stands alone and a rerun replays the very same.
      const call = entry === own?.entry ? own.id : await journal.record(filing, entry, "reused");
      const cost = costOf(reply, tariff, new Date(at));
      this.onCall({ purpose, version, entry, cost: cost.billed, replayed: true });
      return { value, reply, cost, at, call };
    };

    const needsFreshTiming = own?.reused && purpose === "answer" && reuse?.scope.isTimed;
    const kept = needsFreshTiming ? undefined : own?.entry;
    if (kept && !reuse?.seemsReplaced(source, kept)) return await replay(kept);
    const candidate = kept ?? reuse?.candidate(inSeries, version);
    if (!candidate) return await ask();
    return await reuse!.ifStillServed(source, candidate, () => replay(candidate), ask);
  }

  #tallyOf({ version, scorer }: { version?: string; scorer?: string }): Tally {
    const asked = version ? `version ${version}` : `scorer ${scorer ?? ""}`;
    return this.#tallies.getOrInsertComputed(asked, () => ({ answers: 0, failed: new Set() }));
  }

  async #askAnew<Request, T>(
    question: Question<Request, T>,
    filing: Filing,
    { generation, attempts }: Found,
  ): Promise<Answer<T>> {
    const { purpose, query, round, version } = question;
    const tally = this.#tallyOf(question);
    const answersBefore = tally.answers;
    if (purpose === "judge" && tally.answers === 0 && tally.failed.size >= FAILURE_LIMIT) {
      throw new CallFailed(`not asked, as it failed on its first ${FAILURE_LIMIT} queries`);
    }
    let rejected: Reply | undefined;
    for (let attempt = 1;; attempt++) {
      const id = callId({ key: filing.key, generation, attempt: attempts + attempt });
      const request = question.reword?.(rejected) ?? question.request;
      const { sent, at, cost, charge } = await this.#send(question, { id, request });
      const reply = sent instanceof Error ? undefined : sent;
      const value = sent instanceof Error ? sent : readReply(question, sent);
      const error = value instanceof Error ? value.message : undefined;
      const entry = { query, round, version, at, reply, error };
      const call = await this.run.journal.record(filing, entry, charge);
      if (reply) this.reuse?.noteServed(sourceOf(question), reply);
      this.onCall({ purpose, version, entry, cost: cost.billed, replayed: false });
      if (!(value instanceof Error)) return { value, reply: reply!, cost, at, call };

      const isFinal = value instanceof CallFailed && !(value instanceof NoReply);
      if (isFinal || attempt === ATTEMPTS) {
        // Once there are answers, count only new calls with no reply, so reruns pass old failures.
        const isNewSilence = !reply && attempts === 0 && tally.answers === answersBefore;
        if (tally.answers === 0 || isNewSilence) noteFailure(tally, question, value);
        throw new CallFailed(value.message);
      }
      rejected = reply ?? rejected;
    }
  }

  /** One attempt, within the budget. `charge` is what it counts against that, in USD. */
  async #send<Request, T>(question: Question<Request, T>, call: Call<Request>) {
    const { budget, signal } = this.run;
    const { route } = question;
    const most = budget ? route.mostCost(call.request) : 0;
    let charge = 0;
    if (budget) await budget.hold(most);
    try {
      signal.throwIfAborted();
      const sent = await route.send(call, signal).catch((error) => {
        if (error instanceof CallFailed) return error;
        throw error;
      });
      const now = new Date();
      const cost = sent instanceof Error
        ? { billed: null, uncached: null }
        : costOf(sent, route.tariff, now);
      // A call that may have been billed, at a price that nobody told us, counts at its bound. So
      // does any failure of an app, which may have paid for a model first.
      const wasFree = sent instanceof Error && !(sent instanceof NoReply) && !isApp(question);
      charge = cost.billed ?? (wasFree ? 0 : most);
      return { sent, at: now.toISOString(), cost, charge };
    } finally {
      budget?.settle(most, charge);
    }
  }
}

function isApp<Request, T>({ request }: Question<Request, T>): boolean {
  return !("messages" in Object(request));
}

/** Versions on one model share a server, whereas each of the user's apps may call a model of its own. */
function sourceOf<Request, T>(question: Question<Request, T>): Source {
  const { route: { identity }, purpose, version, scorer } = question;
  return { route: isApp(question) ? `${identity} ${version ?? scorer}` : identity, purpose };
}

/** Ends the run after too many failures, unless a judge never worked: the answers still count. */
function noteFailure(
  { answers, failed }: Tally,
  { query, version, scorer }: Pick<Question<unknown, unknown>, "query" | "version" | "scorer">,
  { message }: Error,
): void {
  if (failed.add(query).size < FAILURE_LIMIT || (answers === 0 && !version)) return;
  const how = answers === 0 ? "and answered none" : "in a row";
  throw new RunError(
    `${version ?? scorer ?? "The judge"} failed on ${FAILURE_LIMIT} queries ${how}: ${message}.`,
  );
}

function readReply<Request, T>({ read, scorer }: Question<Request, T>, reply: Reply): T | Error {
  if (reply.finishReason === "content_filter") {
    return new CallFailed("the provider's content filter withheld the reply");
  }
  if (reply.finishReason === "error") return new NoReply("the server gave up midway");
  try {
    return read(scorer ? reply.text : afterThinking(reply.text).trim(), reply);
  } catch (error) {
    return error instanceof Error ? error : new Error(messageOf(error));
  }
}
