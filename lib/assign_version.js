/** Routes live traffic. It is JavaScript, so that a service on Node can import it as it is. */
import crypto from "node:crypto";
import { InputError } from "./error_classes.js";

/**
 * @typedef {object} SplitOptions
 * @property {string} [salt] Hashes `salt:id`, so that each experiment splits ids in its own way.
 * @property {number[]} [weights] Each version's share, in any unit. Default: equal.
 * @property {string[]} [versions] Default: `v1`, `v2` and so on, one for each weight.
 */

/**
 * The version that an id belongs to: always the same, in any language that has MD5.
 * With no options, `"v1"` when the MD5 of the UTF-8 id is even, else `"v2"`.
 * `assign_version.py` does the same in Python.
 * @param {string | number} id
 * @param {SplitOptions} [options]
 * @returns {string}
 */
export function assignVersion(id, options = {}) {
  return splitter(options)(String(id));
}

/**
 * `assignVersion` for many ids: the options are checked once.
 * @param {SplitOptions} options
 * @returns {(id: string) => string}
 */
export function splitter({ salt, weights, versions }) {
  const names = versions ?? (weights ?? [1, 1]).map((_, index) => `v${index + 1}`);
  const shares = sharesOf(weights, names);
  const equal = shares.every((share) => share === shares[0]);
  return (id) => {
    const digest = md5(salt ? `${salt}:${id}` : id);
    if (equal) return names[remainder(digest, names.length)];
    // 52 bits, which a double holds exactly, give a point from 0 to 1.
    let point = parseInt(digest.slice(0, 13), 16) / 2 ** 52;
    return names.find((_, index) => (point -= shares[index]) < 0) ?? names[names.length - 1];
  };
}

/** `crypto.hash` is quicker, but exists only from Node 20.12 on. */
function md5(text) {
  return crypto.hash?.("md5", text, "hex") ?? crypto.createHash("md5").update(text).digest("hex");
}

function remainder(hex, divisor) {
  // The usual case needs only the last digit, which is far quicker than a BigInt.
  if (16 % divisor === 0) return parseInt(hex[hex.length - 1], 16) % divisor;
  return Number(BigInt(`0x${hex}`) % BigInt(divisor));
}

/**
 * Weights as shares that add up to 1.
 * @param {number[] | undefined} weights
 * @param {string[]} versions
 * @returns {number[]}
 */
export function sharesOf(weights, versions) {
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
