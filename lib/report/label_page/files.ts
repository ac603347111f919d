/** The files of the labelling page, by the names that it asks for them. */
import sharedStyle from "../page/style.css" with { type: "text" };
import html from "./index.html" with { type: "text" };
import style from "./page.css" with { type: "text" };
import script from "./page.js" with { type: "text" };

export const LABEL_PAGE: Map<string, { type: string; text: string }> = new Map([
  ["", { type: "text/html", text: html }],
  ["page.css", { type: "text/css", text: sharedStyle + style }],
  ["page.js", { type: "text/javascript", text: script }],
]);
