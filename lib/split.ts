import { hash } from "node:crypto";
import { InputError } from "./errors.ts";

export interface SplitOptions {
  /** Hashes `salt:id`, so that each experiment splits the same ids in its own way. */
  salt?: string;
  /** Each version's share, in any unit. Default: equal. */
  weights?: number[];
  /** Default: `v1`, `v2` and so on, one for each weight. */
  versions?: string[];
}

/**
 * The version that an id belongs to: always the same, in any language that has MD5.
 * With no options, `"v1"` when the MD5 of the UTF-8 id is even, else `"v2"`.
 * `assign_version.py` is its twin.
 */
export function assignVersion(id: string | number, options: SplitOptions = {}): string {
  return splitter(options)(String(id));
}

/** `assignVersion` for many ids: the options are checked once. */
export function splitter({ salt, weights, versions }: SplitOptions): (id: string) => string {
  const names = versions ?? (weights ?? [1, 1]).map((_, index) => `v${index + 1}`);
  const shares = sharesOf(weights, names);
  const equal = shares.every((share) => share === shares[0]);
  return (id) => {
    const digest = hash("md5", salt ? `${salt}:${id}` : id, "hex");
    if (equal) return names[remainder(digest, names.length)];
    // 52 bits, which a double holds exactly, give a point from 0 to 1.
    let point = parseInt(digest.slice(0, 13), 16) / 2 ** 52;
    return names.find((_, index) => (point -= shares[index]) < 0) ?? names[names.length - 1];
  };
}

function remainder(hex: string, divisor: number): number {
  // The usual case needs only the last digit, which spares a million ids their BigInt.
  if (16 % divisor === 0) return parseInt(hex[hex.length - 1], 16) % divisor;
  return Number(BigInt(`0x${hex}`) % BigInt(divisor));
}

/** Weights that may be given by name, as a list in the order of `versions`. */
export function weightsInOrder(
  weights: number[] | Record<string, number> | undefined,
  versions: string[],
): number[] | undefined {
  if (!weights || Array.isArray(weights)) return weights;
  const names = Object.keys(weights);
  if (names.length !== versions.length || !versions.every((version) => names.includes(version))) {
    throw new InputError(
      `weights name ${names.join(", ")}, but the versions are ${versions.join(", ")}`,
    );
  }
  return versions.map((version) => weights[version]);
}

/** Weights as shares that add up to 1. */
export function sharesOf(weights: number[] | undefined, versions: string[]): number[] {
  weights ??= versions.map(() => 1);
  const positive = weights.every((weight) => Number.isFinite(weight) && weight > 0);
  if (!positive || weights.length !== versions.length || versions.length === 0) {
    throw new InputError(
      `weights must be one positive number for each of ${versions.join(", ")}, ` +
        `not ${weights.join(", ")}`,
    );
  }
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}
