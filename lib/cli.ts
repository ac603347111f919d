/** The command line. */
import { main } from "./cli/program.ts";

await main(Deno.args);
