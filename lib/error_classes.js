/** The two errors that users meet. They are JavaScript, so that Node can import them too. */

/** The user's input is wrong. The message names the file, the row and the cause. Exit status 2. */
export class InputError extends Error {
  name = "InputError";
}

/** The run cannot go on, such as with a bad key. What was paid for is kept. Exit status 1. */
export class RunError extends Error {
  name = "RunError";
}
