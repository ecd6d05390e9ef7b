// Letters are keys only outside a field. Only the reviewer leaves a field, so nothing typed for one can decide a row.
import { byId, say } from "./draw.js";

const PAUSE_AFTER_TYPING_MS = 1000;
let typedAt = -Infinity;

export const isInField = () => document.activeElement.matches("input, select");
export const leaveField = () => byId("sheet").focus();
export const takeFocus = () => isInField() || leaveField();

// `keys` has what each key does outside a field. `inField` returns true for a key that it has used.
export function listen(keys, inField = () => false) {
  document.onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || byId("naming").open) return;
    if (isInField()) {
      if (inField(key, event.target)) event.preventDefault();
      else if (key === "enter" || key === "escape") (typedAt = -Infinity), leaveField();
    } else if (isTyping(key, keys)) {
      typedAt = performance.now();
      say("That looks like typing, so the keys wait for a moment. Press C to write a note.", true);
    } else if (key in keys && (!event.repeat || key.startsWith("arrow"))) keys[key](event);
  };
}

// A letter that is no key shows that the ones after it are words too.
function isTyping(key, keys) {
  return key.length === 1 && (performance.now() - typedAt < PAUSE_AFTER_TYPING_MS || (/\p{L}/u.test(key) && !(key in keys)));
}

export const clicking = (id) => () => byId(id).click();

export const entering = (id) => (event) => {
  event.preventDefault();
  byId(id).focus();
  byId(id).select();
};
