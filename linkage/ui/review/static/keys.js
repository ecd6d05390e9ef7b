// Letters are keys only outside a field. Only the reviewer leaves a field, so nothing typed for one can decide a row.
import { byId, say } from "./draw.js";

const PAUSE_AFTER_TYPING_MS = 1000;
// These keys act after a moment, in case they begin a word. A key's value may follow it at once.
const WAIT_MS = 300, WAITING_KEYS = { a: "c", s: "s", d: "", n: "", r: "", u: "" };
let typedAt = -Infinity, waiting = null;

export const isInField = () => document.activeElement.matches("input, select");
export const leaveField = () => byId("sheet").focus();
export const takeFocus = () => isInField() || leaveField();

// `keys` has what each key does outside a field. `inField` returns true for a key that it has used.
export function listen(keys, isLoading, inField = () => false) {
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("naming").open) return;
    if (waiting && key === WAITING_KEYS[waiting.key]) endWait()();
    if (isInField()) {
      if (inField(key, event.target)) event.preventDefault();
      else if (key === "enter" || key === "escape") (typedAt = -Infinity), leaveField();
    } else if (event.repeat && !key.startsWith("arrow")) return;
    else if (isTyping(key, keys)) {
      endWait();
      typedAt = performance.now();
      say("That looks like typing, so the keys wait for a moment. Press C to write a note.", true);
    } else if (key in keys && key in WAITING_KEYS) {
      if (!isLoading()) waiting = { key, action: keys[key], timer: setTimeout(() => endWait()(), WAIT_MS) };
    } else if (key in keys) endWait(), keys[key](event);
  };
  document.onpointerdown = () => void endWait();
}

function endWait() {
  const { action, timer } = waiting ?? {};
  clearTimeout(timer);
  waiting = null;
  return action;
}

// A letter that is no key, or that comes hard on another, shows that the ones after it are words too.
function isTyping(key, keys) {
  const isInWord = waiting || performance.now() - typedAt < PAUSE_AFTER_TYPING_MS;
  return key.length === 1 && (isInWord || (/\p{L}/u.test(key) && !(key in keys)));
}

export const clicking = (id) => () => byId(id).click();

export const entering = (id) => (event) => {
  event.preventDefault();
  byId(id).focus();
  byId(id).select();
};
