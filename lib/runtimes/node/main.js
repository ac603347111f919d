/** The host on Node, which tsx has taught TypeScript and the project's aliases. */
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { host } from "../function_host.js";

/** Code is found by imports.js, and the loader reads the rest for itself. */
const NO_DATA = /node_modules|\.[cm]?[jt]sx?$|(package|[jt]sconfig[\w.]*)\.json$/;

host(async (url) => {
  // A prompt is often a file that is read once, at the start.
  const files = new Set();
  const readers = [[fs, "readFileSync"], [fs, "readFile"], [fs.promises, "readFile"]];
  const restorers = readers.map(([owner, name]) => {
    const read = owner[name];
    owner[name] = (file, ...rest) => {
      const path = file instanceof URL ? fileURLToPath(file) : file;
      if (typeof path === "string" && !NO_DATA.test(path)) files.add(resolve(path));
      return read(file, ...rest);
    };
    return () => owner[name] = read;
  });
  syncBuiltinESMExports();
  const module = await import(url);
  for (const restore of restorers) restore();
  syncBuiltinESMExports();
  return { module, files: [...files] };
});
