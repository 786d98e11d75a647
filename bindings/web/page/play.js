// Play: a person plays, by keyboard or touch.

/** @import { App } from "./app.js" */
/** @import { Episode } from "./core.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Mode, Setup } from "./types.js" */
import { Clock } from "./clock.js";
import { byId, grouped, onClick } from "./dom.js";
import { Race } from "./race.js";
import { TouchPad } from "./touch_pad.js";

const CONTROLS = new Map([
  ["arrowup", "up"],
  ["arrowdown", "down"],
  ["arrowleft", "left"],
  ["arrowright", "right"],
  [" ", "fire"],
  ["b", "bomb"],
]);

/** @typedef {"waiting" | "running" | "paused" | "ended"} State */

/** @implements {Mode} */
export class PlayMode {
  #app;
  #screen;
  #race = new Race();
  #pad = new TouchPad((control, down) => this.#change(control, down));
  /** @type {{episode: Episode, clock: Clock} | undefined} */
  #game;
  /** @type {State} */
  #state = "waiting";
  #lostLife = false;

  /**
   * @param {App} app
   * @param {Screen} screen
   */
  constructor(app, screen) {
    this.#app = app;
    this.#screen = screen;
    onClick("pause-play", () => this.#togglePause());
    onClick("restart", () => this.#restart());
    onClick("play-again", () => this.#restart());
    onClick("review", () => app.change({ mode: "watch", replay: this.#game?.episode.toReplay() }));
    byId("picture").addEventListener("click", () => {
      if (this.#game && this.#state !== "ended") this.#become("running");
    });
    // The keys that go up meanwhile are never heard of.
    addEventListener("blur", () => {
      if (!this.#game) return;
      for (const control of CONTROLS.values()) this.#change(control, false);
      this.#game.episode.forgetTaps();
      if (this.#state === "running") this.#become("paused");
    });
  }

  /**
   * @param {Episode} episode
   * @param {Setup} setup
   */
  enter(episode, setup) {
    const { game } = episode.about;
    this.#game = { episode, clock: new Clock(episode) };
    this.#lostLife = false;
    this.#pad.fit(game);
    const used = game.actions.flatMap(({ name }) => name.split("_"));
    for (const element of document.querySelectorAll("[data-control]")) {
      element.toggleAttribute("hidden", !used.includes(element.getAttribute("data-control") ?? ""));
    }
    this.#screen.show(episode);
    this.#race.start(setup);
    this.#race.show(episode.position);
    this.#become("waiting");
  }

  leave() {
    this.#game = undefined;
    this.#screen.notify();
    byId("result").hidden = true;
  }

  /** @param {number} seconds */
  tick(seconds) {
    if (!this.#game) return;
    const { episode, clock } = this.#game;
    if (this.#state === "running" || this.#state === "ended") {
      clock.advance(seconds, () => this.#takeStep(episode));
    }
    this.#screen.show(episode, clock.frame);
  }

  /**
   * @param {string} key
   * @param {boolean} repeated
   */
  press(key, repeated) {
    const control = CONTROLS.get(key);
    if (!control && key !== "p" && key !== "s") return false;
    if (repeated) return true;
    if (control) {
      // The screen takes the focus, so that the space bar fires and presses no button.
      if (this.#state !== "ended") this.#screen.focus();
      this.#change(control, true);
    } else if (key === "p") {
      this.#togglePause();
    } else {
      this.#restart();
    }
    return true;
  }

  /** @param {string} key */
  release(key) {
    const control = CONTROLS.get(key);
    if (control) this.#change(control, false);
  }

  /**
   * @param {string} control
   * @param {boolean} down
   */
  #change(control, down) {
    this.#game?.episode.control(control, down);
    if (down && this.#state !== "ended") this.#become("running");
  }

  /** @param {Episode} episode */
  #takeStep(episode) {
    const { finished, lives } = episode.position;
    if (finished || this.#lostLife) {
      this.#lostLife = false;
      if (this.#state === "running") this.#become(finished ? "ended" : "waiting");
      return false;
    }
    episode.play();
    this.#lostLife = episode.position.lives < lives;
    this.#race.show(episode.position);
    return true;
  }

  #togglePause() {
    if (this.#state === "ended") return;
    this.#become(this.#state === "paused" ? "running" : "paused");
    this.#screen.focus();
  }

  async #restart() {
    if (await this.#app.change({})) this.#screen.focus();
  }

  /** @param {State} state */
  #become(state) {
    if (!this.#game) return;
    const { step, score, over } = this.#game.episode.position;
    this.#state = state;
    if (state !== "running") this.#game.episode.forgetTaps();
    const byTouch = matchMedia("(pointer: coarse)").matches;
    const how = byTouch ? "Touch the pad" : "Press an arrow key";
    const notices = {
      waiting: ["Ready", `${how} to ${step === 0 ? "start" : "go on"}`],
      running: [],
      paused: ["Paused", `${byTouch ? how : "Press P"} to go on`],
      ended: [],
    };
    this.#screen.notify(...notices[state]);
    byId("pause-play-label").textContent = state === "paused" ? "Go on" : "Pause";
    byId("result").hidden = state !== "ended";
    byId("result-text").textContent =
      `${over ? "" : "Time is up. "}You scored ${grouped(score)} in ${grouped(step)} steps.`;
  }
}
