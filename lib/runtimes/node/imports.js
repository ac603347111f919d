/**
 * Prints, as JSON, the project's own files that a module imports, aliases and workspaces included.
 * Usage: node imports.js ESBUILD_URL MODULE [TSCONFIG]
 */
import { resolve } from "node:path";
import process from "node:process";

const [esbuildUrl, entry, tsconfig] = process.argv.slice(2);
const { build } = await import(esbuildUrl);

/** Leaves out packages, and what cannot be found: whether that matters shows when it is loaded. */
function setup(bundler) {
  bundler.onResolve({ filter: /./ }, async ({ path, kind, resolveDir, pluginData: isOurs }) => {
    if (isOurs || kind === "entry-point") return;
    const found = await bundler.resolve(path, { kind, resolveDir, pluginData: true });
    const isOwn = found.path && !found.external && !found.path.includes("node_modules");
    return isOwn ? { path: found.path } : { path, external: true };
  });
  bundler.onLoad({ filter: /./ }, ({ path }) => {
    if (!/\.[cm]?[jt]sx?$/.test(path)) return { contents: "", loader: "empty" };
  });
}

const { metafile } = await build({
  ...{ entryPoints: [entry], tsconfig, platform: "node", format: "esm", conditions: [] },
  ...{ bundle: true, write: false, metafile: true, logLevel: "silent" },
  plugins: [{ name: "own files", setup }],
}).catch(({ message }) => {
  console.error(message);
  process.exit(1);
});
console.log(JSON.stringify(Object.keys(metafile.inputs).map((path) => resolve(path))));
