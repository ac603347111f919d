/** The hash split, as the settings give it. */
import { InputError } from "./errors.ts";

export * from "./assign_version.js";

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
