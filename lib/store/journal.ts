/** An experiment's record: a log of calls that only grows, and named JSON documents. */
import { statSync } from "node:fs";
import { join } from "node:path";
import { nextTick } from "node:process";
import { InputError, RunError } from "../errors.ts";
import type { Reply } from "../calls.ts";
import { parseJson } from "../text/json.ts";
import { type Access, JournalFile } from "./journal_file.ts";

export const DAY_MS = 86_400_000;

const IS_CURRENT = "generation = CASE purpose WHEN 'answer' THEN ? ELSE ? END";

/** A call of an older format is charged to the first try of its versions, whichever that is. */
const IS_CHARGED_TO = "coalesce(try = ?, versions = ?, 1)";

export type Purpose = "answer" | "judge";

/** One finished call. With both a reply and an error, it was paid for and then rejected. */
export interface Entry {
  /** The query, round and version that first made the call. A reused reply keeps them. */
  query: string;
  round: number;
  version?: string;
  /** ISO 8601. */
  at: string;
  reply?: Reply;
  error?: string;
}

export interface Document {
  kind: string;
  name?: string;
  value: unknown;
}

/** The hashes under which a try's calls are stored. */
export interface TryKeys {
  /** Tries of the same versions replay each other's calls, however old those are. */
  versions: string;
  /** Each try has its own budget. */
  try: string;
}

/** The keys under which a call is stored. */
export interface Filing {
  key: string;
  purpose: Purpose;
  /** The cache key by which other tries in the series find the call. */
  request: string;
}

/** What the journal has under one key. */
export interface Found {
  generation: number;
  /** The number of calls in all tries, whether accepted or not. */
  attempts: number;
  /** The current versions' accepted call. With no `request`, release 0.1.0 stored it. */
  accepted?: { id: number; entry: Entry; request: string | null; reused: number };
}

/** By generation and key: the number of calls, and the id of these versions' last if accepted. */
type CallIndex = Map<string, { attempts: number; acceptedId?: number }>;
type IndexedCall = Record<"id" | "generation" | "accepted" | "isOwn", number> & { key: string };

function addTo(index: CallIndex, { id, key, generation, accepted, isOwn }: IndexedCall): void {
  const calls = index.getOrInsert(`${generation}-${key}`, { attempts: 0 });
  calls.attempts++;
  if (isOwn) calls.acceptedId = accepted ? id : undefined;
}

export function journalPath(folder: string): string {
  return join(folder, "journal.sqlite");
}

/** Whether the folder's journal was written within this many days. It opens nothing. */
export function wasWrittenWithin(days: number, folder: string): boolean {
  return ["", "-wal"].some((suffix) =>
    statSync(journalPath(folder) + suffix, { throwIfNoEntry: false })?.mtimeMs! >=
      Date.now() - days * DAY_MS
  );
}

/** For optional reads: gives `undefined` if the journal is damaged, too new or locked. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError || error instanceof RunError)) throw error;
  }
}

export class Journal {
  #file: JournalFile;
  #generations?: Record<Purpose, number>;
  /** The try that calls are found and recorded for. */
  #keys: TryKeys = { versions: "", try: "" };
  #index?: CallIndex;
  #committed?: Promise<void>;
  #commitCalls?: () => void;

  constructor(folder: string, access: Access = "write") {
    this.#file = new JournalFile(journalPath(folder), access);
  }

  /** What `look` finds in a folder's journal, if that can be read. */
  static peek<T>(folder: string, look: (journal: Journal) => T): T | undefined {
    return ifReadable(() => {
      using journal = new Journal(folder, "read");
      return look(journal);
    });
  }

  get tryKey(): string {
    return this.#keys.try;
  }

  get generations(): Readonly<Record<Purpose, number>> {
    return this.#generations ??= { answer: this.#latest("answer"), judge: this.#latest("judge") };
  }

  /** Sets earlier calls aside. They stay current if no new call is ever accepted. */
  startGeneration(purpose: Purpose): void {
    this.#generations = { ...this.generations, [purpose]: this.generations[purpose] + 1 };
  }

  enterTry(keys: TryKeys): void {
    this.#keys = keys;
    this.#index = undefined;
    const sql = `UPDATE calls SET try = ? WHERE try IS NULL AND ${IS_CHARGED_TO}`;
    this.#file.change(sql, keys.try, keys.try, keys.versions);
  }

  find(key: string, purpose: Purpose): Found {
    const generation = this.generations[purpose];
    const { attempts = 0, acceptedId } = this.#indexed().get(`${generation}-${key}`) ?? {};
    return {
      generation,
      attempts,
      accepted: acceptedId ? this.acceptedCall(acceptedId) : undefined,
    };
  }

  /** A damaged entry counts as missing, so it costs one call and does not end the run. */
  acceptedCall(id: number): Found["accepted"] {
    const [call] = this.#file.query<{ json: string; request: string | null; reused: number }>(
      "SELECT entry AS json, request, reused FROM calls WHERE id = ?",
      id,
    );
    const entry = call && parseJson(call.json) as Entry | undefined;
    const isWhole = typeof entry?.reply?.text === "string" && Date.parse(entry.at);
    return isWhole ? { id, entry, request: call.request, reused: call.reused } : undefined;
  }

  /** The current accepted calls that were made from these times on, or by these versions. */
  acceptedSince({ answer, judge }: Record<Purpose, number>, versions?: string) {
    return this.#file.query<{ id: number; request: string; at: string }>(
      `SELECT id, request, at FROM calls WHERE ${IS_CURRENT} AND accepted
       AND (at >= CASE purpose WHEN 'answer' THEN ? ELSE ? END OR versions = ?)`,
      ...[this.generations.answer, this.generations.judge],
      ...[answer, judge].map((time) => new Date(time).toISOString()),
      versions ?? null,
    );
  }

  /**
   * Gives the call's id once it is committed. `charge` is what it counts against a budget, in USD.
   * Replies that arrive together share a commit, which is made before any further request goes out.
   */
  record(
    { key, purpose, request }: Filing,
    entry: Entry,
    charge: number | "reused",
  ): Promise<number> {
    const committed = this.#committed ??= this.#beginCalls();
    const generation = this.generations[purpose];
    const accepted = entry.error === undefined ? 1 : 0;
    const index = this.#indexed();
    const { lastInsertRowid } = this.#file.change(
      `INSERT INTO calls
       (key, purpose, generation, accepted, entry, request, at, versions, try, charge, reused)
       VALUES (?,?,?,?,?,?,?,?,?,?,?)`,
      key,
      purpose,
      generation,
      accepted,
      JSON.stringify(entry),
      request,
      entry.at,
      this.#keys.versions,
      this.#keys.try,
      charge === "reused" ? 0 : charge,
      charge === "reused" ? 1 : 0,
    );
    const id = Number(lastInsertRowid);
    addTo(index, { id, key, generation, accepted, isOwn: 1 });
    return committed.then(() => id);
  }

  /** A call that release 0.1.0 stored belongs to the first versions that ask for it. */
  adopt(id: number, { request }: Filing, { at }: Entry): Promise<void> {
    const committed = this.#committed ??= this.#beginCalls();
    const sql = "UPDATE calls SET request = ?, at = ?, versions = ? WHERE id = ?";
    this.#file.change(sql, request, at, this.#keys.versions, id);
    return committed;
  }

  /** USD charged to a try: in all, since its last `--fresh`, and the wasted part of the latter. */
  charges(keys: TryKeys = this.#keys): Record<"ever" | "current" | "wasted", number> {
    return this.#file.query<ReturnType<Journal["charges"]>>(
      `SELECT total(charge) AS ever, total(charge * isCurrent) AS current,
         total(charge * isCurrent * (NOT accepted)) AS wasted
       FROM (SELECT charge, accepted, ${IS_CURRENT} AS isCurrent FROM calls WHERE ${IS_CHARGED_TO})`,
      this.generations.answer,
      this.generations.judge,
      keys.try,
      keys.versions,
    )[0];
  }

  read<T>(kind: string, name = ""): T | undefined {
    const [found] = this.#file.query<{ json: string }>(
      "SELECT json FROM documents WHERE kind = ? AND name = ?",
      kind,
      JSON.stringify(name),
    );
    const value = found && parseJson(found.json);
    if (found && value === undefined) throw this.damaged(kind);
    return value as T | undefined;
  }

  damaged(kind: string): InputError {
    return new InputError(
      `${this.#file.path} is damaged in its ${kind}. Run the experiment again with its queries and ` +
        "prompts: the calls in it are not paid for twice.",
    );
  }

  /** Stores the documents atomically. If any of them changed, it stores `ifChanged` too. */
  write(documents: Iterable<Document>, ifChanged?: Document): void {
    this.#commitCalls?.();
    this.#file.change("BEGIN");
    let changes = 0;
    for (const document of documents) changes += this.#put(document);
    if (changes > 0 && ifChanged) this.#put(ifChanged);
    this.#file.commit();
  }

  [Symbol.dispose](): void {
    this.#file[Symbol.dispose]();
  }

  /** Kept in memory: an index of random keys in the file would double the writes of each commit. */
  #indexed(): CallIndex {
    if (this.#index) return this.#index;
    const index: CallIndex = new Map();
    const sql =
      "SELECT id, key, generation, accepted, coalesce(versions = ?, 1) AS isOwn FROM calls ORDER BY id";
    for (const call of this.#file.query<IndexedCall>(sql, this.#keys.versions)) addTo(index, call);
    return this.#index = index;
  }

  #beginCalls(): Promise<void> {
    this.#file.change("BEGIN");
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#commitCalls = () => {
      this.#committed = this.#commitCalls = undefined;
      resolve(Promise.try(() => this.#file.commit()));
    };
    // A tick runs after the promises that are ready now, and before the event loop's next turn.
    nextTick(() => this.#commitCalls?.());
    // A failed insert has thrown already, and nobody then waits for the commit.
    promise.catch(() => {});
    return promise;
  }

  #put({ kind, name = "", value }: Document): number {
    return Number(
      this.#file.change(
        `INSERT INTO documents VALUES (?,?,?)
       ON CONFLICT DO UPDATE SET json = excluded.json WHERE json != excluded.json`,
        kind,
        JSON.stringify(name),
        JSON.stringify(value),
      ).changes,
    );
  }

  #latest(purpose: Purpose): number {
    return this.#file.query<{ latest: number | null }>(
      "SELECT max(generation) AS latest FROM calls WHERE purpose = ? AND accepted",
      purpose,
    )[0].latest ?? 1;
  }
}
