/** Local servers take any word as a key, and an answer may well hold that word. */
export const PLAIN_WORD = /^(.{0,5}|[a-z]{0,15})$/i;

/** Of a variable, a header or a part of an address. */
export const SECRET_NAME = /auth(?!or$)|key$|token$|secret|passw|cookie|signature|credential/i;

/** Gives a function that hides these secrets in an answer. */
export function masker(secrets: string[]): (text: string) => string {
  const hidden = secrets.filter((secret) => !PLAIN_WORD.test(secret));
  return (text) => hidden.reduce((masked, secret) => masked.replaceAll(secret, "[key]"), text);
}

/** One experiment's environment variables. They are private, so that no log or JSON shows a key. */
export class Environment {
  #variables: Record<string, string>;

  /** What the process has wins over `fromFiles`, even where it is empty. */
  constructor(fromFiles: Record<string, string> = {}) {
    this.#variables = { ...fromFiles, ...Deno.env.toObject() };
  }

  /** An empty variable is not set. */
  get(name: string): string | undefined {
    return this.#variables[name] || undefined;
  }

  /** For a subprocess. */
  toObject(): Record<string, string> {
    return { ...this.#variables };
  }

  /** The values that are surely secrets, and so may be hidden even in an answer. */
  keys(): string[] {
    return this.#suspects().filter(([name]) => SECRET_NAME.test(name)).map(([, key]) => key);
  }

  /** Masks the values of the variables that are named as secrets are. */
  withoutSecrets(text: string): string {
    return this.#suspects().reduce(
      (masked, [, secret]) => masked.replaceAll(secret, "[key]"),
      text,
    );
  }

  #suspects(): [string, string][] {
    return Object.entries(this.#variables)
      .filter(([name, value]) => /key|token|secret|password/i.test(name) && value.length >= 8);
  }
}
