/** One experiment's environment variables, and the one place where their secrets are masked. */
import { unescape } from "node:querystring";

const SECRET_VARIABLE =
  /(key|token|cookie|signature)s?(?![a-z])|secret|passw|credential|(?<![a-z])(auth|pat|pass)$|_pwd$/i;

/** Local servers take any word as a key, and an answer may well hold that word or number. */
const PLAIN_VALUE = /^(.{0,5}|[a-z]{0,15}|[\d.]{0,9})$/i;

/** What stands before the `@` of an address: `user:password`, or a long token alone. */
const LOGIN = /(?<=:\/\/)(?:[^\s/:@"\\]*:(?!\d+[?#,])([^\s/"\\]+)|[\w-]{16,})(?=@)/g;

/** A dummy password in an example URL, as in `user:password@` or `user:<secret>@`. */
const PLACEHOLDER = /^(your|my)?[_-]?(pass(word|wd)?|pwd|secret|token|\*+|x+|[<[{$].*)$/i;

const MASK = "[key]";
/** A shorter plain value is likely a setting, even with a secret's name: `KEY_FORMAT=json`. */
const SHORTEST_SECRET = 8;
/** A value of `.env` of this length may be a secret, whatever its name. */
const LONG_VALUE = 16;

type Masks = [secret: string, mask: string][];

/** The variables are private, so that no log or JSON shows a key. */
export class Environment {
  #variables: Record<string, string>;
  #inAnswers: Masks = [];
  #elsewhere: Masks = [];

  /** The process's variables override `fromFiles`, even when they are empty. */
  constructor(fromFiles: Record<string, string> = {}) {
    this.#variables = { ...fromFiles, ...Deno.env.toObject() };
    // An app may read `.env` for itself, and so may know a value that the process overrides.
    for (const [name, value] of [fromFiles, this.#variables].flatMap(Object.entries)) {
      if (SECRET_VARIABLE.test(name) && !isSetting(value)) this.#addSecret(value);
      else if (name in fromFiles && value.length >= LONG_VALUE) {
        addMasks(this.#elsewhere, value, `[${name}]`);
      }
      for (const [login, password = login] of value.matchAll(LOGIN)) {
        addMasks(this.#inAnswers, `${login}@`, `${MASK}@`);
        if (!isSetting(password)) this.#addSecret(unescape(password));
      }
    }
  }

  /** An empty variable is not set. */
  get(name: string): string | undefined {
    return this.#variables[name] || undefined;
  }

  /** Reads a variable that is sent as a key. From then on it is masked, whatever its name. */
  secret(name: string): string | undefined {
    const value = this.get(name)?.trim() || undefined;
    if (value) this.#addSecret(value);
    return value;
  }

  /** All the variables, unmasked, to pass to a subprocess. */
  toObject(): Record<string, string> {
    return { ...this.#variables };
  }

  /** For an error, an agent's steps or what an app prints: masks all that may be a secret. */
  mask(text: string): string {
    return masked(text, this.#elsewhere).replace(LOGIN, MASK);
  }

  /** For text that is scored, which a mask would change: masks only what is surely a secret. */
  maskAnswer(text: string): string {
    const known = masked(text, this.#inAnswers);
    if (!known.includes("://")) return known;
    return known.replace(LOGIN, (login, password) => PLACEHOLDER.test(password) ? login : MASK);
  }

  #addSecret(value: string): void {
    addMasks(this.#elsewhere, value, MASK);
    if (!PLAIN_VALUE.test(value)) addMasks(this.#inAnswers, value, MASK);
  }
}

function isSetting(value: string): boolean {
  return value.length < SHORTEST_SECRET && PLAIN_VALUE.test(value);
}

/** Also masks the value as escaped in JSON or a URL, and each long line of it separately. */
function addMasks(masks: Masks, value: string, mask: string): void {
  const spellings = new Set([
    value.trim(),
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value.toWellFormed()),
    ...value.split(/\r?\n/).filter((line) => line.length >= LONG_VALUE),
  ]);
  for (const spelling of spellings) {
    if (spelling && !masks.some(([known]) => known === spelling)) masks.push([spelling, mask]);
  }
  // The longest goes first, as it may hold a shorter one.
  masks.sort(([a], [b]) => b.length - a.length);
}

function masked(text: string, masks: Masks): string {
  return masks.reduce((rest, [secret, mask]) => rest.replaceAll(secret, mask), text);
}
