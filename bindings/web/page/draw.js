// Draw: a level is typed, and the reader's picture of it or its error shows at each key.

/** @import { App } from "./app.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Game, Mode, Setup } from "./types.js" */
import * as core from "./core.js";
import { byId, grouped, make, onClick } from "./dom.js";
import { Editor } from "./editor.js";
import { save } from "./files.js";

/**
 * @typedef {object} Draft
 * @property {Game} game
 * @property {string} text
 * @property {string} [lastGood]
 * @property {string} [replaced] What had been typed when a button or a file last replaced it.
 * @property {boolean} typed Whether the text has been edited since then.
 */

/** @implements {Mode} */
export class DrawMode {
  #app;
  #screen;
  #editor = new Editor(() => {
    Object.assign(this.#draft, { text: this.#editor.text, typed: true });
    this.#check();
  });
  /** @type {Map<string, Draft>} By game. They outlast a change of game or mode. */
  #drafts = new Map();
  /** @type {[line: number, column: number] | undefined} */
  #errorAt;
  #game = "";

  /**
   * @param {App} app
   * @param {Screen} screen
   */
  constructor(app, screen) {
    this.#app = app;
    this.#screen = screen;
    onClick("level-example", () => this.#replace(this.#draft.game.example));
    onClick("level-built-in", () => this.#replace(this.#draft.game.builtInLevel));
    onClick("level-generate", () => {
      this.#replace(core.generateLevel(this.#game, Math.floor(Math.random() * 1e6)));
    });
    onClick("level-restore", () => {
      this.#replace(this.#draft.replaced ?? "");
      this.#draft.typed = true;
    });
    onClick("show-error", () => this.#errorAt && this.#editor.select(...this.#errorAt));
    onClick("save-level", () => save(`${this.#game}-level.txt`, this.#draft.text));
  }

  get #draft() {
    return /** @type {Draft} */ (this.#drafts.get(this.#game));
  }

  /**
   * @param {core.Episode} episode
   * @param {Setup} setup
   */
  enter(episode, { options: { layout_text: given } }) {
    const { game } = episode.about;
    const { legend, pieces, example } = game;
    this.#game = game.name;
    if (!this.#drafts.has(game.name)) {
      this.#drafts.set(game.name, { game, text: example || game.builtInLevel, typed: false });
    }
    byId("legend").replaceChildren(
      ...legend.flatMap(({ name, meaning }) => [make("dt", {}, name), make("dd", {}, meaning)]),
    );
    byId("pieces").replaceChildren(
      ...[...pieces].map((piece) =>
        make("button", { type: "button", onclick: () => this.#editor.type(piece) }, piece),
      ),
    );
    byId("level-example").hidden = !example;
    byId("level-generate").hidden = !game.hasLevels;
    this.#screen.show(episode);
    if (given === undefined || given === this.#draft.lastGood) {
      this.#editor.text = this.#draft.text;
      this.#check();
    } else {
      this.#replace(given);
    }
  }

  leave() {
    this.#screen.element.classList.remove("stale");
  }

  /** @param {string} text */
  #replace(text) {
    const draft = this.#draft;
    if (draft.typed) draft.replaced = draft.text;
    this.#editor.text = text;
    Object.assign(draft, { text: this.#editor.text, typed: false });
    this.#check();
  }

  #check() {
    const { text, replaced } = this.#draft;
    const { levels: _, ...others } = this.#app.setup.options;
    const options = { ...others, layout_text: text };
    byId("level-restore").hidden = replaced === undefined || replaced === text;
    try {
      this.#report(true, this.#preview(options));
    } catch (error) {
      this.#report(false, /** @type {Error} */ (error).message.replace(/^layout_text: /, ""));
      return;
    }
    this.#draft.lastGood = text;
    this.#app.amend({ options });
  }

  /**
   * Shows the level, and returns what there is to say about it.
   * @param {Setup["options"]} options
   */
  #preview(options) {
    const request = { game: this.#game, seed: this.#app.setup.seed, options };
    const episode = core.Episode.start(request);
    this.#screen.show(episode);
    episode.close();
    const { scores, over } = core.scores({ ...request, agent: "noop" });
    if (over || "max_episode_steps" in options) return "This is a good level.";
    return `This level works, but a player who does nothing is still alive after ${grouped(scores.length - 1)} steps.`;
  }

  /**
   * @param {boolean} good
   * @param {string} message
   */
  #report(good, message) {
    const place = /^line (\d+), column (\d+):/.exec(message);
    this.#errorAt = place ? [Number(place[1]), Number(place[2])] : undefined;
    byId("show-error").hidden = !place;
    byId("verdict").dataset.kind = good ? "news" : "error";
    byId("verdict-text").textContent = message;
    this.#screen.element.classList.toggle("stale", !good);
    for (const id of ["play-level", "watch-level"]) byId(id, HTMLButtonElement).disabled = !good;
  }
}
