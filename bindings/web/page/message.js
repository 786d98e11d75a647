// The one line that reports errors and confirms what was done.

import { byId, onClick } from "./dom.js";

const NEWS_MILLISECONDS = 5000;

const box = byId("message");
let timer = 0;

/**
 * @param {"error" | "news" | ""} kind
 * @param {string} text
 */
function show(kind, text) {
  clearTimeout(timer);
  box.dataset.kind = kind;
  byId("message-text").textContent = text;
}

export function clearMessage() {
  show("", "");
}

/** @param {string} text */
export function showNews(text) {
  show("news", text);
  timer = setTimeout(clearMessage, NEWS_MILLISECONDS);
}

/**
 * It stays until it is dismissed, or something else succeeds.
 * @param {unknown} error
 */
export function showError(error) {
  show("error", error instanceof Error ? error.message : String(error));
}

onClick("dismiss", clearMessage);
