// The text area in which a level is typed, with its line numbers.

import { byId } from "./dom.js";

// Far more than any level has.
const MAX_NUMBERED_LINES = 999;

export class Editor {
  #area = byId("level-text", HTMLTextAreaElement);
  #numbers = byId("line-numbers");

  /** @param {() => void} onInput */
  constructor(onInput) {
    this.#area.addEventListener("input", () => {
      this.#number();
      onInput();
    });
    this.#area.addEventListener("scroll", () => {
      this.#numbers.scrollTop = this.#area.scrollTop;
    });
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    this.#area.value = text;
    this.#number();
  }

  /** @param {string} character */
  type(character) {
    this.#area.focus();
    // No newer function adds to what Ctrl-Z undoes.
    document.execCommand("insertText", false, character);
  }

  /**
   * Selects a character. Both numbers count from 1, as in the reader's messages.
   * @param {number} line
   * @param {number} column
   */
  select(line, column) {
    const lines = this.text.split("\n");
    const characters = [...(lines[line - 1] ?? "")];
    const before = [...lines.slice(0, line - 1), characters.slice(0, column - 1).join("")];
    const start = before.join("\n").length;
    this.#area.setSelectionRange(start, start + (characters[column - 1]?.length ?? 0));
    this.#area.focus();
  }

  #number() {
    const { length } = this.text.split("\n", MAX_NUMBERED_LINES);
    this.#numbers.textContent = Array.from({ length }, (_, index) => index + 1).join("\n");
  }
}
