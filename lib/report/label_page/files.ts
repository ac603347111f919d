/** The files of the labelling page, by the names that it asks for them. */
import piecesStyle from "../page/pieces.css" with { type: "text" };
import { piecesScript } from "../page/pieces.ts";
import baseStyle from "../page/style.css" with { type: "text" };
import html from "./index.html" with { type: "text" };
import style from "./page.css" with { type: "text" };
import script from "./page.js" with { type: "text" };

export function labelPageFiles(): Map<string, { type: string; text: string }> {
  return new Map([
    ["", { type: "text/html", text: html }],
    ["page.css", { type: "text/css", text: baseStyle + piecesStyle + style }],
    ["page.js", { type: "text/javascript", text: piecesScript() + script }],
  ]);
}
