/** Serves the labelling page on loopback, to whoever has its address. */
import { z } from "npm:zod@4.6.7";
import { InputError, messageOf } from "../../errors.ts";
import { hashOf } from "../../hash.ts";
import body from "../../report/label_page/body.html" with { type: "text" };
import style from "../../report/label_page/page.css" with { type: "text" };
import script from "../../report/label_page/page.js" with { type: "text" };
import { wholePage } from "../../report/page/shell.ts";
import { parseJson } from "../../text/json.ts";
import type { Session } from "./session.ts";

const MOST_NOTE_CHARS = 2000;
const MOST_BODY_BYTES = 16_384;
/** Allows any port, for forwarding. Other host names are refused, to stop DNS rebinding. */
const LOOPBACK = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

const HEADERS = {
  "content-security-policy": "frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const LABEL = z.object({
  score: z.number().nullable(),
  note: z.string().max(MOST_NOTE_CHARS).optional(),
});
const GIVEN = z.object({ key: z.string(), label: LABEL });
const UNDONE = z.object({ id: z.string() });

export interface PageServer {
  url: string;
  /** Resolves once the person has finished, or `close` was called. */
  closed: Promise<void>;
  close(): void;
}

export function servePage(session: Session): PageServer {
  const token = crypto.randomUUID().replaceAll("-", "");
  const pieces = wholePage("Label the answers", body, { style, script, isServed: true });
  const page = [...pieces].join("");
  const { promise: ending, resolve: close } = Promise.withResolvers<void>();
  // One request at a time, or two tabs would run the same interim analysis twice.
  let last: Promise<unknown> = Promise.resolve();
  function inTurn(work?: () => Promise<unknown>): Promise<Response> {
    const reply = last.then(work).then(() => session.view()).then(
      (view) => Response.json(view, { headers: HEADERS }),
      (error) => refusal(error instanceof InputError ? 400 : 500, messageOf(error)),
    );
    return last = reply;
  }

  async function answer(request: Request): Promise<Response> {
    const { method, headers } = request;
    const host = headers.get("host") ?? "";
    if (!LOOPBACK.test(host)) return refusal(403, "This page is served to this machine alone.");
    const [, given, name] = new URL(request.url).pathname.split("/");
    // Compare hashes, so that timing reveals nothing about the token.
    if (hashOf(given) !== hashOf(token) || name === undefined) {
      return refusal(404, "Open the whole address that promptab label printed.");
    }
    if (method === "GET" && name === "view") return await inTurn();
    if (method === "GET" && name === "") {
      return new Response(page, { headers: { ...HEADERS, "content-type": "text/html" } });
    }
    if (method !== "POST" || !["label", "undo", "finish"].includes(name)) {
      return refusal(404, "Not found.");
    }
    if (headers.get("origin") !== `http://${host}`) {
      return refusal(403, "Labels are taken only from the page itself.");
    }
    if (name === "finish") return await inTurn(() => session.finish()).finally(close);
    const fits = Number(headers.get("content-length") ?? Infinity) <= MOST_BODY_BYTES;
    const sent = fits && parseJson(await request.text());
    const undone = name === "undo" && UNDONE.safeParse(sent).data;
    if (undone) return await inTurn(() => session.undo(undone.id));
    const { data } = GIVEN.safeParse(sent);
    if (!data) return refusal(400, "That is no label, or its note is too long.");
    return await inTurn(() => session.give(data.key, data.label));
  }

  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, answer);
  return {
    url: `http://127.0.0.1:${server.addr.port}/${token}/`,
    closed: ending.then(() => server.shutdown()),
    close,
  };
}

function refusal(status: number, message: string): Response {
  return new Response(message, { status, headers: HEADERS });
}
