/** People's labels. They cannot be bought again, so they are kept apart from any run, and only added to. */
import { dirname } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { InputError, messageOf, RunError } from "../errors.ts";

export const LABELS_FILE = "labels.sqlite";

/** Old files must always open: a new format is a migration, and a fixture in `testdata/`. */
const FORMAT_VERSION = 1;
/** "prlb", which marks the file as ours. */
const APPLICATION_ID = 0x70726c62;

// Text is stored as JSON, because SQLite cuts a string at NUL.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    label TEXT NOT NULL,
    about TEXT NOT NULL,
    at TEXT NOT NULL
  );
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
`;

export interface Label {
  /** On the metric's scale; of two answers, the first one's share. `null` is a skip. */
  score: number | null;
  note?: string;
}

export interface LabelEntry {
  key: string;
  /** `null` takes the last one back. */
  label: Label | null;
  /** What was labelled, for someone who reads the file. */
  about: unknown;
}

/** The last label under each key. Many processes may share the file: none holds it between calls. */
export class LabelStore {
  #labels = new Map<string, Label>();
  #lastId = 0;

  constructor(readonly path: string) {}

  /** All labels, with those that others have added since. It makes no file. */
  read(): ReadonlyMap<string, Label> {
    this.#open("read", (database) => {
      const added = database.prepare("SELECT id, key, label FROM labels WHERE id > ? ORDER BY id");
      for (const { id, key, label } of added.all(this.#lastId)) {
        if (label === "null") this.#labels.delete(key as string);
        else this.#labels.set(key as string, JSON.parse(label as string));
        this.#lastId = id as number;
      }
    });
    return this.#labels;
  }

  /** Stores them together or not at all, and returns once they are on the disk. */
  add(entries: LabelEntry[]): void {
    this.#open("write", (database) => {
      const insert = database.prepare("INSERT INTO labels VALUES (NULL, ?, ?, ?, ?)");
      const at = new Date().toISOString();
      for (const { key, label, about } of entries) {
        insert.run(key, JSON.stringify(label), JSON.stringify(about), at);
      }
    });
  }

  /** There is no write-ahead log, so that the one file is whole whenever it is copied or committed. */
  #open(access: "read" | "write", work: (database: DatabaseSync) => void): void {
    try {
      if (access === "write") Deno.mkdirSync(dirname(this.path), { recursive: true });
      else Deno.statSync(this.path);
      using database = new DatabaseSync(this.path, { timeout: 10_000 });
      database.exec(access === "write" ? "BEGIN IMMEDIATE" : "BEGIN");
      if (this.#isNew(database)) {
        if (access === "read") return;
        database.exec(SCHEMA);
      }
      work(database);
      database.exec("COMMIT");
    } catch (error) {
      if (error instanceof Deno.errors.NotFound && access === "read") return;
      if (error instanceof InputError) throw error;
      if (error instanceof SyntaxError || /not a database|malformed/.test(messageOf(error))) {
        throw new InputError(
          `${this.path} is damaged, or holds no promptab labels. Restore it, or move it away.`,
        );
      }
      throw new RunError(`Cannot ${access} ${this.path}: ${messageOf(error)}.`);
    }
  }

  #isNew(database: DatabaseSync): boolean {
    const { application, version, tables } = database.prepare(
      `SELECT application_id AS application, user_version AS version,
       (SELECT count(*) FROM sqlite_schema) AS tables FROM pragma_application_id, pragma_user_version`,
    ).get() as Record<string, number>;
    if (tables === 0) return true;
    if (application !== APPLICATION_ID) throw new Error("file is not a database");
    if (version <= FORMAT_VERSION) return false;
    throw new InputError(
      `${this.path} was written by a newer promptab (format ${version}; this one reads ` +
        `${FORMAT_VERSION}). Upgrade promptab.`,
    );
  }
}
