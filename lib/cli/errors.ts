import { InputError, RunError } from "../errors.ts";
import { plainText } from "../text/format.ts";

const FAILED = 1;
const BAD_INPUT = 2;

/** Prints an expected error and returns its exit status. Any other is a bug, and is rethrown. */
export function printError(error: unknown, json = false): number {
  if (!(error instanceof InputError || error instanceof RunError)) throw error;
  const isInput = error instanceof InputError;
  console.error("error: %s", plainText(error.message));
  if (json) {
    const printed = { error: { kind: isInput ? "input" : "run", message: error.message } };
    console.log("%s", JSON.stringify(printed, null, 2));
  }
  return isInput ? BAD_INPUT : FAILED;
}
