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

  /** Masks the values of the variables that are named as secrets are. */
  withoutSecrets(text: string): string {
    return Object.entries(this.#variables)
      .filter(([name, value]) => /key|token|secret|password/i.test(name) && value.length >= 8)
      .reduce((masked, [, secret]) => masked.replaceAll(secret, "[key]"), text);
  }
}
