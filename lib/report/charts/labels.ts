/** Turns users' names into chart labels that fit their space and differ from each other. */
import stringWidth from "npm:string-width@9.0.0";
import { oneLine, plainText } from "../../text/format.ts";

const WIDE = /[mwMW@%…—ÆŒæœжмфшщыюљњЖМФШЩЫЮЉЊ]/;
const NARROW = /[ fijlrtI!',./:;|()-]/;

/** Only this many letters at each end of a name are measured, as a name can be very long. */
const MOST_LETTERS = 80;

function letterWidth(letter: string): number {
  if (NARROW.test(letter)) return 0.42;
  if (WIDE.test(letter)) return 1.1;
  if (letter > "\u2000" && stringWidth(letter) > 1) return 1.3;
  return /[\p{Lu}\p{Lo}\p{S}]/u.test(letter) ? 0.8 : 0.65;
}

/** An upper bound on the width in ems. It assumes the PNGs' font, DejaVu Sans, which is wide. */
export function widthOf(text: string): number {
  return [...text].reduce((sum, letter) => sum + letterWidth(letter), 0);
}

/** The first of `letters` that fit in `room` ems. */
function fitting(letters: string[], room: number): string[] {
  const count = letters.findIndex((letter) => (room -= letterWidth(letter)) < 0);
  return count < 0 ? letters : letters.slice(0, count);
}

/** Shortens text to `room` ems by cutting its middle, as names tend to differ at their ends. */
export function fitLabel(text: string, room: number): string {
  const letters = (part: string) => [...oneLine(plainText(part))];
  const start = letters(text.slice(0, MOST_LETTERS));
  if (text.length <= MOST_LETTERS && widthOf(start.join("")) <= room) return start.join("");
  const half = (room - widthOf("…")) / 2;
  const end = fitting(letters(text.slice(-MOST_LETTERS)).reverse(), half).reverse();
  return `${fitting(start, half).join("")}…${end.join("")}`;
}

/** The end of `name`, starting at the word in which it first differs from its `twins`. */
function fromDifference(name: string, twins: string[]): string {
  let at = 0;
  while (at < name.length && twins.every((twin) => twin[at] === name[at])) at++;
  const start = Math.max(0, at - 6);
  const word = name.slice(start, at).search(/(?<=[-_ ./:])[^-_ ./:]*$/);
  return `…${name.slice(start + Math.max(0, word)).replace(/^[\udc00-\udfff]/, "")}`;
}

/** A label of at most `room` ems for each name. */
export function distinctLabels(names: string[], room: number): string[] {
  const retry = (labels: string[], again: (at: number, twins: string[]) => string) =>
    labels.map((own, at) => {
      const twins = names.filter((_, other) => labels[other] === own);
      return twins.length > 1 ? again(at, twins) : own;
    });
  const whole = names.map((name) => fitLabel(name, room));
  const parts = retry(whole, (at, twins) => fitLabel(fromDifference(names[at], twins), room));
  return retry(parts, (at) => `${fitLabel(names[at], room - 3.5)} (${at + 1})`);
}
