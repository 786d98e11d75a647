// Sends keys to the mode, unless the browser or the focused control has a use for them.

/** @import { App } from "./app.js" */
import { clearMessage } from "./message.js";

/** @param {KeyboardEvent} event */
function isTaken({ target, key, altKey, ctrlKey, metaKey }) {
  if (altKey || ctrlKey || metaKey) return true;
  if (!(target instanceof Element)) return false;
  if (target.matches("[type=range]")) return key.startsWith("Arrow");
  if (target.matches("button, summary")) return key === " " || key === "Enter";
  return target.matches("input, select, textarea");
}

/** @param {App} app */
export function routeKeys(app) {
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") clearMessage();
    if (isTaken(event)) return;
    if (app.mode?.press?.(event.key.toLowerCase(), event.repeat)) event.preventDefault();
  });
  addEventListener("keyup", (event) => app.mode?.release?.(event.key.toLowerCase()));
}
