/** What a call of the library does beside its work: its errors' words, and a notebook's safety. */
import { InputError, RunError } from "../errors.ts";
import { speltAsOptions } from "../experiment/spelling.ts";
import { failCell, rememberResult } from "../report/failed_cell.ts";
import { inNotebook } from "../report/progress.ts";

/** `input` is what the call starts from, which may be the result of an earlier one. */
export async function libraryCall<T extends object>(
  input: unknown,
  work: () => Promise<T>,
): Promise<T> {
  try {
    const result = await work();
    if (inNotebook()) rememberResult(result, input);
    return result;
  } catch (error) {
    if (error instanceof InputError || error instanceof RunError) reword(error);
    if (inNotebook() && error instanceof Error) failCell(error, input);
    throw error;
  }
}

/** The stack is written when it is first read, and so has the new words too. */
function reword(error: Error): void {
  const { message } = error;
  const folder = /no such file|there is no file/.test(message)
    ? ` Paths start from ${Deno.cwd()}, and those in a settings file from its own folder.`
    : "";
  error.message = speltAsOptions(message) + folder;
}
