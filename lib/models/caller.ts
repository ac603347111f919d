/** The one way to ask a model: the journal, then the budget, then a transport. */
import { messageOf, RunError } from "../errors.ts";
import { hashOf } from "../hash.ts";
import { afterThinking } from "../text/thinking.ts";
import type { Budget } from "./budget.ts";
import { type Call, CallFailed, callId, NoReply, type Reply } from "../calls.ts";
import type { Entry, Filing, Found, Journal, Purpose } from "../store/journal.ts";
import { type Cost, costOf, type Tariff } from "./prices.ts";
import { requestKey } from "./earlier_replies.ts";
import type { Reuse, Source } from "./reuse.ts";

/** Where requests of one kind go, and what they cost there. */
export interface Route<Request> {
  /** The endpoint and model, as a call's key knows them. */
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
  /** The user's own scorer, where that is asked and no model. Its reply is read as it came. */
  scorer?: string;
  route: Route<Request>;
  request: Request;
  /** Reads what follows any thinking. A throw rejects the reply; a `CallFailed`, for good. */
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

type Reading<T> = Omit<Answer<T>, "call">;

/** One attempt's end, for progress and logs. */
export interface CallEvent {
  purpose: Purpose;
  version?: string;
  entry: Entry;
  cost: number | null;
  replayed: boolean;
}

export interface CallerOptions {
  journal: Journal;
  /** Absent where the run is no try of a series. */
  reuse?: Reuse;
  budget?: Budget;
  signal: AbortSignal;
  onCall(event: CallEvent): void;
}

/** Attempts that may each be paid for. A transport's retries of unpaid faults come on top. */
const ATTEMPTS = 4;
/** Failing on this many queries in a row is no chance: a setting is wrong, or a service has shut. */
const HOPELESS_QUERIES = 20;

/** How a version, a scorer or the judge has fared in this run. */
interface Standing {
  answers: number;
  /** The queries that it has failed on since its last answer. */
  failed: Set<string>;
}

export class Caller {
  #options: CallerOptions;
  #unsettled = new Set<Promise<unknown>>();
  #standings = new Map<string, Standing>();

  constructor(options: CallerOptions) {
    this.#options = options;
  }

  /** Throws `CallFailed` when there is no usable reply. Any other error ends the run. */
  async ask<Request, T>(question: Question<Request, T>): Promise<Answer<T>> {
    const asking = this.#ask(question);
    this.#unsettled.add(asking);
    try {
      const answer = await asking;
      this.#options.reuse?.noteUsed(sourceOf(question), answer.reply, answer.at);
      return answer;
    } finally {
      this.#unsettled.delete(asking);
    }
  }

  /** Resolves once the questions asked so far have ended, and so are in the journal. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#unsettled);
  }

  async #ask<Request, T>(question: Question<Request, T>): Promise<Answer<T>> {
    const { journal, reuse, signal, onCall } = this.#options;
    signal.throwIfAborted();
    const { purpose, query, round, version, scorer, route: { identity }, request } = question;
    // A local model's request holds its path, whereas the identity names it without one.
    const logicalRequest = { ...request, model: undefined };
    const key = hashOf(purpose, identity, logicalRequest, query, round, version ?? scorer);
    const { accepted: own, generation, attempts } = journal.find(key, purpose);
    const source = sourceOf(question);
    const filing = (): Filing => ({
      key,
      purpose,
      request: reuse && version !== undefined
        ? requestKey({ identity, request, query, round }, reuse.scope)
        : key,
    });

    const ask = (filed: Filing): Promise<Answer<T>> => {
      const answer = this.#askAnew(question, filed, { generation, attempts });
      reuse?.noteAsking(source.route, answer);
      return answer;
    };
    const replay = async (entry: Entry): Promise<Answer<T>> => {
      const reading = readReply(question, entry.reply!, entry.at);
      if (reading instanceof Error) return await ask(filing());
      if (entry === own?.entry && !own.request) await journal.adopt(own.id, filing(), entry);
      // The try keeps a copy, so that its folder stands alone and a rerun replays the very same.
      const call = entry === own?.entry ? own.id : await journal.record(filing(), entry, "reused");
      noteAnswer(this.#standingOf(question));
      onCall({ purpose, version, entry, cost: reading.cost.billed, replayed: true });
      return { ...reading, call };
    };

    const isUntimely = own?.reused && purpose === "answer" && reuse?.scope.isTimed;
    const kept = isUntimely ? undefined : own?.entry;
    if (kept && !reuse?.seemsReplaced(source, kept)) return await replay(kept);
    const filed = filing();
    const candidate = kept ?? reuse?.candidate(filed.request, version);
    if (!candidate) return await ask(filed);
    return await reuse!.ifStillServed(
      source.route,
      candidate,
      () => replay(candidate),
      () => ask(filed),
    );
  }

  #standingOf({ version, scorer }: { version?: string; scorer?: string }): Standing {
    const asked = version ? `version ${version}` : `scorer ${scorer ?? ""}`;
    return this.#standings.getOrInsertComputed(asked, () => ({ answers: 0, failed: new Set() }));
  }

  async #askAnew<Request, T>(
    question: Question<Request, T>,
    filed: Filing,
    { generation, attempts }: Found,
  ): Promise<Answer<T>> {
    const { purpose, request } = question;
    const standing = this.#standingOf(question);
    const answersBefore = standing.answers;
    if (purpose === "judge" && standing.answers === 0 && standing.failed.size >= HOPELESS_QUERIES) {
      throw new CallFailed(`not asked, as it failed on its first ${HOPELESS_QUERIES} queries`);
    }
    let rejected: Reply | undefined;
    for (let attempt = 1;; attempt++) {
      const id = callId({ key: filed.key, generation, attempt: attempts + attempt });
      const call = { id, request: question.reword?.(rejected) ?? request };
      const { outcome, reply } = await this.#attempt(filed, question, call);
      if (!(outcome instanceof Error)) {
        noteAnswer(standing);
        return outcome;
      }
      const isFinal = outcome instanceof CallFailed && !(outcome instanceof NoReply);
      if (isFinal || attempt === ATTEMPTS) {
        // After an answer, only a new silence counts, so that a rerun gets past old failures.
        const isNewSilence = !reply && attempts === 0 && standing.answers === answersBefore;
        if (standing.answers === 0 || isNewSilence) noteFailure(standing, question, outcome);
        throw new CallFailed(outcome.message);
      }
      rejected = reply ?? rejected;
    }
  }

  async #attempt<Request, T>(
    filed: Filing,
    question: Question<Request, T>,
    call: Call<Request>,
  ): Promise<{ outcome: Answer<T> | Error; reply?: Reply }> {
    const { journal, reuse, budget, signal, onCall } = this.#options;
    const { purpose, query, round, version, route } = question;
    const most = budget ? route.mostCost(call.request) : 0;
    let charge = 0;
    if (budget) await budget.hold(most);
    try {
      signal.throwIfAborted();
      const sent = await route.send(call, signal).catch((error) => {
        if (error instanceof CallFailed) return error;
        throw error;
      });
      const at = new Date().toISOString();
      const reply = sent instanceof Error ? undefined : sent;
      const outcome = sent instanceof Error ? sent : readReply(question, sent, at);
      const failed = outcome instanceof Error;
      const cost = failed
        ? reply ? costOf(reply, route.tariff, new Date(at)).billed : null
        : outcome.cost.billed;
      // What may have been billed, at a price that nobody told us, counts at its bound.
      // An app may have paid for a model before it failed.
      charge = cost ?? (reply || sent instanceof NoReply || isApp(question) ? most : 0);

      const error = failed ? outcome.message : undefined;
      const entry = { query, round, version, at, reply, error };
      const id = await journal.record(filed, entry, charge);
      if (reply) reuse?.noteServed(sourceOf(question).route, reply);
      onCall({ purpose, version, entry, cost, replayed: false });
      return { outcome: failed ? outcome : { ...outcome, call: id }, reply };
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

function noteAnswer(standing: Standing): void {
  standing.answers++;
  standing.failed.clear();
}

/** Throws when the run should end. With a judge that never worked, it still has answers to report. */
function noteFailure(
  { answers, failed }: Standing,
  { query, version, scorer }: Pick<Question<unknown, unknown>, "query" | "version" | "scorer">,
  { message }: Error,
): void {
  if (failed.add(query).size < HOPELESS_QUERIES || (answers === 0 && !version)) return;
  const how = answers === 0 ? "and answered none" : "in a row";
  throw new RunError(
    `${version ?? scorer ?? "The judge"} failed on ${HOPELESS_QUERIES} queries ${how}: ${message}.`,
  );
}

function readReply<Request, T>(
  { route, read, scorer }: Question<Request, T>,
  reply: Reply,
  at: string,
): Reading<T> | Error {
  if (reply.finishReason === "content_filter") {
    return new CallFailed("the provider's content filter withheld the reply");
  }
  if (reply.finishReason === "error") return new NoReply("the server gave up midway");
  try {
    const value = read(scorer ? reply.text : afterThinking(reply.text).trim(), reply);
    return { value, reply, cost: costOf(reply, route.tariff, new Date(at)), at };
  } catch (error) {
    return error instanceof Error ? error : new Error(messageOf(error));
  }
}
