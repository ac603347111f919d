/** A journal's SQLite file: opening it, migrating its format, and explaining its errors. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  DatabaseSync,
  type SQLInputValue,
  type StatementResultingChanges,
  type StatementSync,
} from "node:sqlite";
import { InputError, messageOf, RunError } from "../errors.ts";
import { MIGRATIONS } from "./migrations.ts";

/** Old journals must always open: a new format is a migration, and a fixture in `testdata/`. */
const FORMAT_VERSION = MIGRATIONS.length + 1;
/** "prab", which marks the file as ours. */
const APPLICATION_ID = 0x70726162;
/** Each checkpoint waits for the disk, and that wait counts as the model's latency. */
const CHECKPOINT_MS = 1000;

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

/** `write` takes a lock, which a kill frees. `read` sees a snapshot; `follow` sees new commits. */
export type Access = "write" | "read" | "follow";

export class JournalFile {
  #lock?: Deno.FsFile;
  #database!: DatabaseSync;
  #statements = new Map<string, StatementSync>();
  #checkpoint?: ReturnType<typeof setTimeout>;

  constructor(readonly path: string, access: Access) {
    try {
      if (access === "write") {
        Deno.mkdirSync(dirname(path), { recursive: true });
        this.#lock = Deno.openSync(join(dirname(path), ".lock"), { write: true, create: true });
        if (!this.#lock.tryLockSync(true)) throw new Error("it is locked");
      }
      // A reader finds a missing journal empty, and leaves no file behind.
      this.#database = new DatabaseSync(this.#lock || existsSync(path) ? path : ":memory:", {
        timeout: 5000,
      });
      if (this.#format() < FORMAT_VERSION) this.#migrate();
      this.#database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      // Checkpoints go by the clock, in `commit`. This only bounds the log while a timer cannot fire.
      this.#database.exec("PRAGMA wal_autocheckpoint = 10000");
      // A long series is many open files, each of which would keep 2 MB of its pages.
      if (access === "follow") this.#database.exec("PRAGMA cache_size = 16");
      if (access === "read") this.#database.exec("PRAGMA query_only = ON; BEGIN");
    } catch (error) {
      this[Symbol.dispose]();
      throw this.#explain(error);
    }
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#checkpoint);
    this.#database?.close();
    this.#lock?.close();
  }

  /** A checkpoint soon follows, so that after a kill the file holds the calls even without its log. */
  commit(): void {
    this.change("COMMIT");
    this.#checkpoint ??= setTimeout(() => {
      this.#checkpoint = undefined;
      try {
        this.query("PRAGMA wal_checkpoint(PASSIVE)");
      } catch {
        // The log still has the commits, and the next write reports a full disk.
      }
    }, CHECKPOINT_MS);
  }

  /** The file's format version, or 0 for a new file. */
  #format(): number {
    const [{ application, version, tables }] = this.query<Record<string, number>>(
      `SELECT application_id AS application, user_version AS version,
       (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version`,
    );
    if (tables === 0 && version === 0) return 0;
    if (version > FORMAT_VERSION) {
      throw new InputError(
        `${this.path} was written by a newer promptab (format ${version}; this one reads ` +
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

  #prepared(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.#database.prepare(sql));
  }

  query<T>(sql: string, ...values: SQLInputValue[]): T[] {
    try {
      return this.#prepared(sql).all(...values) as T[];
    } catch (error) {
      throw this.#explain(error);
    }
  }

  change(sql: string, ...values: SQLInputValue[]): StatementResultingChanges {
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
        `Another run is using ${this.path}. Wait for it, or choose another --out.`,
      );
    }
    if (/not a database|malformed/.test(cause)) {
      return new InputError(
        `${this.path} is damaged, or is not a promptab journal. Choose another --out.`,
      );
    }
    return new RunError(`Cannot write ${this.path}: ${cause}. The calls in it are kept.`);
  }
}
