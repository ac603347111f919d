/**
 * Whether a function takes its version's settings as a second argument. One that does not is asked
 * nothing new when they change. A default that is no object, as in `(query, k = 3)`, is left alone.
 * @param {Function} code
 */
export function takesSettings(code) {
  if (code.length > 1) return true;
  const source = Function.prototype.toString.call(code);
  if (/^(async\s+)?[\w$]+\s*=>/.test(source)) return false;
  // `length` leaves out defaults and rest parameters, so the list is read, without what is nested.
  let [list, depth] = ["", 0];
  for (const character of source.slice(source.indexOf("(") + 1)) {
    if (depth === 0) list += character;
    depth += "([{".includes(character) - ")]}".includes(character);
    if (depth < 0) break;
  }
  const [first, second = ""] = list.split(",");
  return first.includes("...") || /\.\.\.|=\s*(\{|null|undefined|void)/.test(second);
}
