/** The local runtime: a subprocess that `models/local/` sends one call at a time. */
import { InputError, messageOf, RunError } from "../../errors.ts";
import type { ChatRequest } from "../../calls.ts";
import { serve } from "../serve.js";
import { Engine } from "./engine.ts";
import { fetchModel } from "./hub.ts";
import { samplingOf } from "./params.ts";
import { parseHubModel, PROGRESS } from "./protocol.ts";

/** Models stay loaded, since the calls of different versions take turns. */
const engines = new Map<string, Engine>();

async function pathOf(name: string): Promise<string> {
  const hub = parseHubModel(name);
  if (!hub) return name;
  return await fetchModel(hub, (progress) => console.log(PROGRESS + JSON.stringify(progress)))
    .catch((error) => {
      // Any other error, such as a full disk, ends the run: no later call would fare better.
      if (error instanceof InputError || error instanceof RunError) throw error;
      throw new RunError(`Cannot fetch ${name}: ${messageOf(error)}`);
    });
}

serve(async (request: ChatRequest) => {
  const options = samplingOf(request); // Refused before any download.
  const name = request.model.replace(/^local:/, "");
  if (!engines.has(name)) engines.set(name, await Engine.load(await pathOf(name)));
  return await engines.get(name)!.reply(request, options);
});
