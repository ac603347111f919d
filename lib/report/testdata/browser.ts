/** Chromium and Firefox behind one interface, each by its own protocol: no driver is a dependency. */
import { Buffer } from "node:buffer";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { findProgram, needs } from "../../testing/programs.ts";

/** Each named key's code in Chromium, and its character in WebDriver. Others are themselves. */
const KEYS = {
  Backspace: [8, "\ue003"],
  Tab: [9, "\ue004"],
  Enter: [13, "\ue006"],
  Escape: [27, "\ue00c"],
  End: [35, "\ue010"],
  ArrowLeft: [37, "\ue012"],
  ArrowUp: [38, "\ue013"],
  ArrowRight: [39, "\ue014"],
  ArrowDown: [40, "\ue015"],
};

/** Starts a browser and connects to the address that it prints. Both protocols frame alike. */
async function connect(program, args, { path = "", quit, onEvent }) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  const address = await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => {
      const url = (log += chunk).match(/(ws:\S+)\s/)?.[1];
      if (url) resolve(url);
    });
    child.on("error", () => reject(new Error(`Install ${program}.`)));
    child.on("exit", () => reject(new Error(log)));
  });
  const socket = new WebSocket(address + path);
  await once(socket, "open");
  const waiting = new Map();
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.method) onEvent(message);
    waiting.get(message.id ?? message.method)?.(message);
  };
  const reply = (key) => new Promise((resolve) => waiting.set(key, resolve));
  let lastId = 0;
  return {
    reply,
    async send(method, params = {}, more = {}) {
      socket.send(JSON.stringify({ id: ++lastId, method, params, ...more }));
      const { result, error, message } = await reply(lastId);
      if (error) throw new Error(`${method}: ${message ?? error.message}`);
      return result;
    },
    async close() {
      const closed = Promise.all([once(child, "close"), once(socket, "close")]);
      socket.send(JSON.stringify({ id: ++lastId, method: quit, params: {} }));
      await closed;
    },
  };
}

async function driveChromium(program, profile, { requests, problems }, scheme) {
  const flags = [
    ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    ...["--disable-background-networking", "--disable-component-update"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ...["--remote-debugging-port=0", `--user-data-dir=${profile}`, "about:blank"],
    // Chromium does not start as root with its sandbox on.
    ...process.getuid?.() === 0 ? ["--no-sandbox"] : [],
  ];
  const link = await connect(program, flags, {
    quit: "Browser.close",
    onEvent({ method, params }) {
      if (method === "Network.requestWillBeSent") requests.push(params.request.url);
      if (/^Log.entryAdded|exceptionThrown/.test(method)) problems.push(JSON.stringify(params));
    },
  });
  const { targetId } = await link.send("Target.createTarget", { url: "about:blank" });
  const session = await link.send("Target.attachToTarget", { targetId, flatten: true });
  const send = (method, params) => link.send(method, params, session);
  for (const domain of ["Page", "Runtime", "Network", "Log"]) await send(`${domain}.enable`);
  const features = [{ name: "prefers-color-scheme", value: scheme }];
  await send("Emulation.setEmulatedMedia", { features });
  return {
    resize: (size) =>
      send("Emulation.setDeviceMetricsOverride", { ...size, deviceScaleFactor: 1, mobile: false }),
    navigate: (url) =>
      Promise.all([link.reply("Page.loadEventFired"), send("Page.navigate", { url })]),
    async run(expression) {
      const answer = await send("Runtime.evaluate", { expression, awaitPromise: true });
      if (answer.exceptionDetails) throw new Error(answer.result.description);
      return answer.result.value;
    },
    async press(key) {
      const windowsVirtualKeyCode = KEYS[key]?.[0];
      const text = key === "Enter" ? "\r" : windowsVirtualKeyCode ? undefined : key;
      await send("Input.dispatchKeyEvent", { type: "keyDown", key, windowsVirtualKeyCode, text });
      await send("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode });
    },
    screenshot: () => send("Page.captureScreenshot"),
    pdf: () => send("Page.printToPDF"),
    close: link.close,
  };
}

async function driveFirefox(program, profile, { requests, problems }, scheme) {
  const preferences = {
    "network.dns.disabled": true,
    "layout.css.prefers-color-scheme.content-override": scheme === "dark" ? 0 : 1,
  };
  await Deno.writeTextFile(
    join(profile, "user.js"),
    Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${value});`).join(""),
  );
  const flags = ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile];
  const { send, close } = await connect(program, flags, {
    path: "/session",
    quit: "browser.close",
    onEvent({ method, params }) {
      if (method === "network.beforeRequestSent") requests.push(params.request.url);
      else if (params.level === "error") problems.push(params.text);
    },
  });
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  const events = ["network.beforeRequestSent", "log.entryAdded"];
  await send("session.subscribe", { events, contexts: [context] });
  return {
    resize: (viewport) => send("browsingContext.setViewport", { context, viewport }),
    navigate: (url) => send("browsingContext.navigate", { context, url, wait: "complete" }),
    async run(expression) {
      const target = { context };
      const answer = await send("script.evaluate", { expression, target, awaitPromise: true });
      if (answer.exceptionDetails) throw new Error(answer.exceptionDetails.text);
      return answer.result.value;
    },
    press(key) {
      const actions = ["keyDown", "keyUp"].map((type) => ({ type, value: KEYS[key]?.[1] ?? key }));
      return send("input.performActions", {
        context,
        actions: [{ type: "key", id: "k", actions }],
      });
    },
    screenshot: () => send("browsingContext.captureScreenshot", { context }),
    pdf: () => send("browsingContext.print", { context, shrinkToFit: false }),
    close,
  };
}

const BROWSERS = {
  Chromium: {
    drive: driveChromium,
    program: Deno.env.get("CHROMIUM") ??
      findProgram("chromium", "chromium-browser", "google-chrome"),
  },
  Firefox: {
    drive: driveFirefox,
    program: Deno.env.get("FIREFOX") ?? findProgram("firefox-esr", "firefox"),
  },
};

/** One tab of "Chromium" or "Firefox", whose system is "light" or "dark". */
export async function openBrowser(name, scheme = "light") {
  const profile = await Deno.makeTempDir();
  const seen = { requests: [], problems: [] };
  const { drive, program = name.toLowerCase() } = BROWSERS[name];
  const tab = await drive(program, profile, seen, scheme);
  const bytes = async (reply) => Buffer.from((await reply).data, "base64");
  const browser = {
    /** Since `open`: the addresses that the page asked for beside its own, and its errors. */
    get requests() {
      // Firefox draws its controls with a font of its own, which it loads as data.
      return seen.requests.filter((url) =>
        url.split("#")[0] !== seen.page && !/^(data|blob|chrome[\w-]*|resource):/.test(url)
      );
    },
    problems: seen.problems,
    /** Loads a file or an address afresh. */
    async open(where, { width = 1200, height = 900 } = {}) {
      const url = /^(http|file):/.test(where) ? where : pathToFileURL(where).href;
      await tab.resize({ width, height });
      // An address that differs only after the # would not be loaded.
      await tab.navigate("about:blank");
      seen.page = url.split("#")[0];
      seen.requests.length = seen.problems.length = 0;
      await tab.navigate(url);
    },
    /** The value of an expression, awaited, by way of JSON. */
    async evaluate(expression) {
      const json = await tab.run(`(async () => JSON.stringify([await (${expression})]))()`);
      return JSON.parse(json)[0];
    },
    /** Waits until an expression is truthy, and gives it. */
    async until(expression) {
      for (const end = Date.now() + 30_000; Date.now() < end;) {
        const value = await browser.evaluate(expression);
        if (value) return value;
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
      throw new Error(`Never true: ${expression}`);
    },
    texts: (selector) =>
      browser.evaluate(
        `[...document.querySelectorAll(${JSON.stringify(selector)})].map((e) => e.textContent)`,
      ),
    /** A character, or one of `KEYS`. */
    press: tab.press,
    async type(text) {
      for (const character of text) await tab.press(character);
    },
    screenshot: () => bytes(tab.screenshot()),
    pdf: () => bytes(tab.pdf()),
    async [Symbol.asyncDispose]() {
      await tab.close();
      await Deno.remove(profile, { recursive: true });
    },
  };
  return browser;
}

/** Runs `body(browser, test)` as a test in each browser. */
export function testInBrowsers(subject, body, scheme) {
  for (const [name, { program }] of Object.entries(BROWSERS)) {
    Deno.test(`${subject} in ${name}`, needs(program), async (test) => {
      await using browser = await openBrowser(name, scheme);
      await body(browser, test);
    });
  }
}
