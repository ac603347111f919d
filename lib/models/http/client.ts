import type { Environment } from "../../environment.ts";
import { InputError, RunError } from "../../errors.ts";
import { CallFailed, type Reply } from "../../calls.ts";
import { readCompletion, type WireCompletion } from "./completion.ts";
import { connectionFault, describeFault, type Fault, faultOf, UnknownModel } from "./faults.ts";
import { type Endpoint, OPENAI_URL } from "../model.ts";
import { SUCCESSORS } from "../servers.ts";
import { Sdk, StatusError } from "./sdk.ts";

/** A client for one endpoint. It sends no key except that endpoint's. */
export class Client {
  readonly sdk: Sdk;
  readonly host: string;
  #environment: Environment;
  #keyAdvice: string;

  constructor({ url, keyVariable }: Endpoint, timeoutSec: number, environment: Environment) {
    const key = (keyVariable && environment.secret(keyVariable)) || undefined;
    if (!key && (url === OPENAI_URL || (keyVariable && keyVariable !== "OPENAI_API_KEY"))) {
      throw new InputError(
        `${new URL(url).host} needs a key: set ${keyVariable ?? "OPENAI_API_KEY"}, ` +
          "in the environment or in .env.",
      );
    }
    // Checked here, because the error of an invalid header would quote the key.
    if (key && /[^\x20-\x7e]/.test(key)) {
      throw new InputError(`${keyVariable} holds a line break or a character that no key has.`);
    }
    // The other OPENAI_* variables belong with OPENAI_API_KEY, and go nowhere else.
    const ofAccount = (name: string): string =>
      (keyVariable === "OPENAI_API_KEY" && environment.get(name)) || "";
    const custom = (key ? ofAccount("OPENAI_CUSTOM_HEADERS") : "").matchAll(/^([^:\n]+):(.*)/gm);
    const headers = new Map([
      ["authorization", key ? `Bearer ${key}` : ""],
      ["openai-organization", ofAccount("OPENAI_ORG_ID")],
      ["openai-project", ofAccount("OPENAI_PROJECT_ID")],
      ...custom.map(([, name, value]) => [name.trim().toLowerCase(), value.trim()] as const),
    ]);
    this.sdk = new Sdk(
      url,
      Object.fromEntries(headers.entries().filter(([, value]) => value)),
      timeoutSec,
    );
    this.host = new URL(url).host;
    this.#environment = environment;
    this.#keyAdvice = key
      ? `check ${keyVariable}`
      : "none was found for it. Put it in a .env in the working folder, and name its variable in " +
        "api-key-env (or judge-api-key-env)";
  }

  /** The reply or the fault in a response to a chat request, or in what the request threw. */
  read(
    response: unknown,
    { seconds = null, status, tier }: { seconds?: number | null; status?: number; tier?: string },
  ): Reply | Fault {
    const reply = readCompletion(response as WireCompletion, seconds, tier);
    if (!reply) {
      const fault = this.faultIn(response, status);
      if (fault.meaning !== "out of room") return fault;
      return { text: "", finishReason: "length", usage: null, latencySec: null };
    }
    // Servers may quote the key, in an answer or in an error.
    reply.text = this.#environment.maskAnswer(reply.text);
    reply.model &&= this.#environment.maskAnswer(reply.model);
    return reply;
  }

  /** Reads what a request threw, or a body that is no completion. */
  faultIn(problem: unknown, status?: number): Fault {
    const fault = problem instanceof StatusError
      ? faultOf(problem.status, problem.body, problem.headers)
      : problem instanceof Error
      ? connectionFault(problem)
      : faultOf(status, problem ?? "the response was empty");
    return { ...fault, complaint: this.#environment.mask(fault.complaint) };
  }

  /** The error that ends the call or the run, or `undefined` when the fault is worth a retry. */
  finalError(fault: Fault, model: string): RunError | CallFailed | undefined {
    const { host } = this;
    const said = describeFault(fault);
    switch (fault.meaning) {
      case "no credit":
        return new RunError(`The account at ${host} is out of credit or quota (${said}).`);
      case "bad key":
        return new RunError(`${host} refused the key: ${this.#keyAdvice} (${said}).`);
      case "wrong address":
        return new RunError(`${host} has no such path: --base-url usually ends in /v1 (${said}).`);
      case "no such model": {
        const successor = SUCCESSORS.get(model);
        const advice = successor ? `its successor is ${successor}` : "check --model and --base-url";
        return new UnknownModel(
          `${host} does not serve the model "${model}": ${advice} (${said}).`,
        );
      }
      case "needs responses":
      case "rejected":
      case "batch queue full":
        return new CallFailed(said);
    }
  }
}
