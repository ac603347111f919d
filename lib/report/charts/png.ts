/** Charts as PNG. The font comes with the library, so the bytes are the same on every machine. */
import { existsSync, readFileSync } from "node:fs";
import type { Resvg as Renderer } from "npm:@resvg/resvg-wasm@2.6.2";

/** Chinese, Japanese and Korean are drawn in the system's font: ours would be a large download. */
const SYSTEM_FONTS = [
  ...["opentype/noto", "noto-cjk", "google-noto-sans-cjk-fonts"]
    .map((folder) => `/usr/share/fonts/${folder}/NotoSansCJK-Regular.ttc`),
  "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc",
  "/System/Library/Fonts/Supplemental/Arial Unicode.ttf",
  "/System/Library/Fonts/Hiragino Sans GB.ttc",
  ...["msyh.ttc", "YuGothR.ttc", "malgun.ttf"].map((name) => `C:/Windows/Fonts/${name}`),
];

// Matches any character that DejaVu Sans is not known to have, such as a Chinese one.
const BEYOND_FONT =
  /[^\s!-\u024f\u0384-\u03ce\u0400-\u04ff\u1e00-\u1ef9\u2010-\u205e\u20ac\u2116\u2190-\u22ff\u25a0-\u25ff]/u;

/** Whether the bundled font covers the chart. If not, readers get the SVG, in their own fonts. */
export function fitsPng(svg: string): boolean {
  return !BEYOND_FONT.test(svg);
}

async function loadRenderer() {
  const read = (specifier: string) => Deno.readFile(new URL(import.meta.resolve(specifier)));
  const [{ initWasm, Resvg }] = await Promise.all([
    import("npm:@resvg/resvg-wasm@2.6.2"),
    // The font's package has no code. Importing its manifest is what makes Deno fetch it.
    import("npm:dejavu-fonts-ttf@2.37.3/package.json", { with: { type: "json" } }),
  ]);
  const [font] = await Promise.all([
    read("npm:dejavu-fonts-ttf@2.37.3/ttf/DejaVuSans.ttf"),
    initWasm(read("npm:@resvg/resvg-wasm@2.6.2/index_bg.wasm")),
  ]);
  return { Resvg, font };
}

let renderer: ReturnType<typeof loadRenderer> | undefined;

/** Pixels of a PNG to one unit of its SVG. */
const PNG_SCALE = 1.5;

/** Whether the font has every letter. A missing letter is drawn the same as a non-character. */
function hasLetters(Resvg: typeof Renderer, font: Uint8Array, svg: string): boolean {
  const letters = new Set(["\u{10fffd}", ...svg.match(/[^\s!-~\p{Cf}]/gu) ?? []]);
  const texts = [...letters].map((letter) => `<text>${letter}</text>`).join("");
  const drawing = new Resvg(`<svg xmlns="http://www.w3.org/2000/svg">${texts}</svg>`, {
    font: { fontBuffers: [font] },
  });
  const [missing, ...outlines] = drawing.toString().match(/ d="[^"]+"/g) ?? [];
  drawing.free();
  return outlines.length === letters.size - 1 && !outlines.includes(missing!);
}

/** Renders an SVG chart as PNG. Returns `null` if no font has all the chart's letters. */
export async function toPng(svg: string, systemFonts = SYSTEM_FONTS): Promise<Uint8Array | null> {
  const { Resvg, font: own } = await (renderer ??= loadRenderer());
  const fonts = systemFonts.values().filter(existsSync).map((path) => readFileSync(path));
  const fits = (font: Uint8Array): boolean => hasLetters(Resvg, font, svg);
  const font = fitsPng(svg) || fits(own) ? own : fonts.find(fits);
  if (!font) return null;
  const fitTo = { mode: "zoom", value: PNG_SCALE } as const;
  const drawing = new Resvg(svg, { font: { fontBuffers: [font] }, fitTo });
  const image = drawing.render();
  const png = image.asPng();
  image.free();
  drawing.free();
  return png;
}
