import { existsSync } from "node:fs";
import { join } from "node:path";
import { nextTick } from "node:process";
import {
  DatabaseSync,
  type SQLInputValue,
  type StatementResultingChanges,
  type StatementSync,
} from "node:sqlite";
import { InputError, messageOf, RunError } from "../errors.ts";
import type { Reply } from "../calls.ts";
import { parseJson } from "../text/json.ts";
import { MIGRATIONS } from "./migrations.ts";

/** Old journals must always open: a new format is a migration, and a fixture in `testdata/`. */
const FORMAT_VERSION = MIGRATIONS.length + 1;
/** "prab", which marks the file as ours. */
const APPLICATION_ID = 0x70726162;

// Format 1, which the migrations bring up to date. Text is stored as JSON, because SQLite cuts a string at NUL.
const SCHEMA = `
  CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    purpose TEXT NOT NULL,
    generation INTEGER NOT NULL,
    accepted INTEGER NOT NULL,
    charge REAL NOT NULL,
    entry TEXT NOT NULL
  );
  CREATE TABLE documents (kind TEXT, name TEXT, json TEXT NOT NULL, PRIMARY KEY (kind, name));
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = 1;
`;

const IS_CURRENT = "generation = CASE purpose WHEN 'answer' THEN ? ELSE ? END";

export type Purpose = "answer" | "judge";

/** One finished call. With both a reply and an error, it was paid for and then rejected. */
export interface Entry {
  /** Where it belongs, for someone who reads the journal. */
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

/** By generation and key: how many calls there are, and the row of the last if it was accepted. */
type CallIndex = Map<string, { calls: number; acceptedId?: number }>;
type IndexedCall = { id: number; key: string; generation: number; accepted: number };

function addTo(index: CallIndex, { id, key, generation, accepted }: IndexedCall): void {
  const name = `${generation}-${key}`;
  index.set(name, {
    calls: (index.get(name)?.calls ?? 0) + 1,
    acceptedId: accepted ? id : undefined,
  });
}

export function journalPath(folder: string): string {
  return join(folder, "journal.sqlite");
}

/**
 * An experiment's SQLite file: an append-only log of calls, and named JSON documents.
 * One run at a time writes it, and a kill frees its lock. To `read` it is to see it as it is then;
 * to `follow` it, as it grows.
 */
export class Journal {
  #path: string;
  #lock?: Deno.FsFile;
  #database!: DatabaseSync;
  #statements = new Map<string, StatementSync>();
  #generations!: Record<Purpose, number>;
  #index?: CallIndex;
  #committed?: Promise<void>;
  #commitCalls?: () => void;

  constructor(folder: string, access: "write" | "read" | "follow" = "write") {
    this.#path = journalPath(folder);
    try {
      if (access === "write") {
        Deno.mkdirSync(folder, { recursive: true });
        this.#lock = Deno.openSync(join(folder, ".lock"), { write: true, create: true });
        if (!this.#lock.tryLockSync(true)) throw new Error("it is locked");
      }
      // A reader finds a missing journal empty, and leaves no file behind.
      this.#database = new DatabaseSync(
        this.#lock || existsSync(this.#path) ? this.#path : ":memory:",
        { timeout: 5000 },
      );
      if (this.#format() < FORMAT_VERSION) this.#migrate();
      this.#database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      // Each checkpoint waits for the disk, and that wait would count as the model's latency.
      this.#database.exec("PRAGMA wal_autocheckpoint = 10000");
      if (access === "read") this.#database.exec("PRAGMA query_only = ON; BEGIN");
      this.#generations = { answer: this.#latest("answer"), judge: this.#latest("judge") };
    } catch (error) {
      this[Symbol.dispose]();
      throw this.#explain(error);
    }
  }

  /** Sets earlier calls aside. They stay current if no new call is ever accepted. */
  startGeneration(purpose: Purpose): void {
    this.#generations[purpose]++;
  }

  /** The accepted call with this key, and how many others were recorded under it. */
  find(
    key: string,
    purpose: Purpose,
  ): { accepted?: Entry; request?: string | null; failures: number; generation: number } {
    const generation = this.#generations[purpose];
    const { calls = 0, acceptedId } = this.#indexed().get(`${generation}-${key}`) ?? {};
    const call = acceptedId ? this.acceptedCall(acceptedId) : undefined;
    return {
      accepted: call?.entry,
      request: call?.request,
      failures: calls - (call ? 1 : 0),
      generation,
    };
  }

  /** A damaged entry is none: it costs one call, and not the run. */
  acceptedCall(id: number): { entry: Entry; request: string | null } | undefined {
    const [{ json, request }] = this.#query<{ json: string; request: string | null }>(
      "SELECT entry AS json, request FROM calls WHERE id = ?",
      id,
    );
    const entry = parseJson(json) as Entry | undefined;
    return typeof entry?.reply?.text === "string" && Date.parse(entry.at)
      ? { entry, request }
      : undefined;
  }

  /** The current accepted calls from this time on, with what a series knows each by. */
  acceptedSince(at: string): { id: number; request: string; at: string }[] {
    const { answer, judge } = this.#generations;
    return this.#query(
      `SELECT id, request, at FROM calls WHERE accepted AND at >= ? AND ${IS_CURRENT}`,
      at,
      answer,
      judge,
    );
  }

  /**
   * Resolves once the call is committed. `charge` is what it counts against a budget, in USD.
   * Replies that arrive together share a commit, which is made before any further request goes out.
   */
  record(
    key: string,
    purpose: Purpose,
    charge: number,
    entry: Entry,
    request = key,
  ): Promise<void> {
    const committed = this.#committed ??= this.#beginCalls();
    const [generation, accepted] = [this.#generations[purpose], entry.error === undefined ? 1 : 0];
    const index = this.#indexed();
    const { lastInsertRowid } = this.#change(
      `INSERT INTO calls (key, purpose, generation, accepted, charge, entry, request, at)
       VALUES (?,?,?,?,?,?,?,?)`,
      ...[key, purpose, generation, accepted, charge, JSON.stringify(entry), request, entry.at],
    );
    addTo(index, { id: Number(lastInsertRowid), key, generation, accepted });
    return committed;
  }

  /** USD charged in the current generations: in all, and for calls that gave nothing usable. */
  charges(): { total: number; wasted: number } {
    return this.#query<{ total: number; wasted: number }>(
      `SELECT total(charge) AS total, total(charge * (1 - accepted)) AS wasted FROM calls
       WHERE ${IS_CURRENT}`,
      this.#generations.answer,
      this.#generations.judge,
    )[0];
  }

  /** USD charged in every generation. */
  chargedEver(): number {
    return this.#query<{ total: number }>("SELECT total(charge) AS total FROM calls")[0].total;
  }

  read<T>(kind: string, name = ""): T | undefined {
    const [found] = this.#query<{ json: string }>(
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
      `${this.#path} is damaged in its ${kind}. Run the experiment again with its queries and ` +
        "prompts: the calls in it are not paid for twice.",
    );
  }

  /** Stores documents together or not at all; `ifChanged` too, when any of them is new. */
  write(documents: Iterable<Document>, ifChanged?: Document): void {
    this.#commitCalls?.();
    this.#change("BEGIN");
    let changes = 0;
    for (const document of documents) changes += this.#put(document);
    if (changes > 0 && ifChanged) this.#put(ifChanged);
    this.#change("COMMIT");
  }

  [Symbol.dispose](): void {
    this.#database?.close();
    this.#lock?.close();
  }

  /** Kept in memory: an index of random keys in the file would double the writes of each commit. */
  #indexed(): CallIndex {
    if (this.#index) return this.#index;
    const index: CallIndex = new Map();
    const sql = "SELECT id, key, generation, accepted FROM calls ORDER BY id";
    for (const call of this.#query<IndexedCall>(sql)) addTo(index, call);
    return this.#index = index;
  }

  #beginCalls(): Promise<void> {
    this.#change("BEGIN");
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#commitCalls = () => {
      this.#committed = this.#commitCalls = undefined;
      resolve(Promise.try(() => void this.#change("COMMIT")));
    };
    // A tick runs after the promises that are ready now, and before the event loop's next turn.
    nextTick(() => this.#commitCalls?.());
    // A failed insert has thrown already, and nobody then waits for the commit.
    promise.catch(() => {});
    return promise;
  }

  #put({ kind, name = "", value }: Document): number {
    return Number(
      this.#change(
        `INSERT INTO documents VALUES (?,?,?)
       ON CONFLICT DO UPDATE SET json = excluded.json WHERE json != excluded.json`,
        kind,
        JSON.stringify(name),
        JSON.stringify(value),
      ).changes,
    );
  }

  /** 0 for a new file. */
  #format(): number {
    const [{ application, version, tables }] = this.#query<Record<string, number>>(
      `SELECT application_id AS application, user_version AS version,
       (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version`,
    );
    if (tables === 0 && version === 0) return 0;
    if (version > FORMAT_VERSION) {
      throw new InputError(
        `${this.#path} was written by a newer promptab (format ${version}; this one reads ` +
          `${FORMAT_VERSION}). Upgrade promptab, or choose another --out.`,
      );
    }
    if (application !== APPLICATION_ID) throw new Error("file is not a database");
    return version;
  }

  #migrate(): void {
    this.#database.exec("BEGIN IMMEDIATE");
    if (this.#format() === 0) this.#database.exec(SCHEMA);
    for (const sql of MIGRATIONS.slice(this.#format() - 1)) this.#database.exec(sql);
    this.#database.exec(`PRAGMA user_version = ${FORMAT_VERSION}; COMMIT`);
  }

  #latest(purpose: Purpose): number {
    return this.#query<{ latest: number | null }>(
      "SELECT max(generation) AS latest FROM calls WHERE purpose = ? AND accepted",
      purpose,
    )[0].latest ?? 1;
  }

  #prepared(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#database.prepare(sql));
  }

  #query<T>(sql: string, ...values: SQLInputValue[]): T[] {
    try {
      return this.#prepared(sql).all(...values) as T[];
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #change(sql: string, ...values: SQLInputValue[]): StatementResultingChanges {
    try {
      return this.#prepared(sql).run(...values);
    } catch (error) {
      throw this.#explain(error);
    }
  }

  #explain(error: unknown): Error {
    if (error instanceof InputError || error instanceof RunError) return error;
    const cause = messageOf(error);
    if (/locked/.test(cause)) {
      return new RunError(
        `Another run is using ${this.#path}. Wait for it, or choose another --out.`,
      );
    }
    if (/not a database|malformed/.test(cause)) {
      return new InputError(
        `${this.#path} is damaged, or is not a promptab journal. Choose another --out.`,
      );
    }
    return new RunError(`Cannot write ${this.#path}: ${cause}. The calls in it are kept.`);
  }
}
