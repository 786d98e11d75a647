// Watch: an agent or a replay plays, with pause, single steps, speed and a slider.

/** @import { App } from "./app.js" */
/** @import { Episode } from "./core.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Mode, Setup } from "./types.js" */
import { AgentPicker } from "./agent_picker.js";
import { Clock } from "./clock.js";
import { DecisionView } from "./decision.js";
import { byId, grouped, onClick } from "./dom.js";
import { PlanesView } from "./planes.js";

// A slow agent at a high speed takes fewer steps, and leaves the rest of a frame to the browser.
const STEPPING_MILLISECONDS = 6;
// The views beside the game are not redrawn faster than they can be read.
const VIEWS_SECONDS = 0.06;

/** @implements {Mode} */
export class WatchMode {
  #screen;
  #picker;
  #decision = new DecisionView();
  #planes = new PlanesView();
  #slider = byId("slider", HTMLInputElement);
  #speed = byId("speed", HTMLSelectElement);
  /** @type {{episode: Episode, clock: Clock} | undefined} */
  #game;
  #paused = false;
  #views = { step: 0, age: 0 };

  /** @type {Map<string, () => void>} */
  #keys = new Map([
    [" ", () => this.#togglePause()],
    ["p", () => this.#togglePause()],
    ["arrowleft", () => this.#stepBy(-1)],
    ["arrowright", () => this.#stepBy(1)],
    ["n", () => this.#stepBy(1)],
    ["-", () => this.#shiftSpeed(-1)],
    ["+", () => this.#shiftSpeed(1)],
    ["=", () => this.#shiftSpeed(1)],
  ]);

  /**
   * @param {App} app
   * @param {Screen} screen
   */
  constructor(app, screen) {
    this.#screen = screen;
    this.#picker = new AgentPicker(app);
    onClick("pause", () => this.#togglePause());
    onClick("step-back", () => this.#stepBy(-1));
    onClick("step", () => this.#stepBy(1));
    this.#slider.addEventListener("input", () => this.#pauseAt(this.#slider.valueAsNumber));
  }

  /**
   * @param {Episode} episode
   * @param {Setup} setup
   */
  enter(episode, setup) {
    this.#game = { episode, clock: new Clock(episode) };
    this.#paused = matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#screen.show(episode);
    this.#picker.show(episode, setup);
    this.#decision.fit(episode);
    this.#planes.fit(episode);
    this.#showViews(episode);
  }

  leave() {
    this.#game = undefined;
    this.#screen.notify();
  }

  /** @param {number} seconds */
  tick(seconds) {
    if (!this.#game) return;
    const { episode, clock } = this.#game;
    const deadline = performance.now() + STEPPING_MILLISECONDS;
    if (!this.#paused) {
      clock.advance(seconds * Number(this.#speed.value), () => {
        if (episode.position.finished || performance.now() > deadline) return false;
        episode.seek(episode.position.step + 1);
        return true;
      });
    }
    this.#screen.show(episode, clock.frame);
    this.#views.age += seconds;
    if (this.#views.step !== episode.position.step && this.#views.age >= VIEWS_SECONDS) {
      this.#showViews(episode);
    }
  }

  /** @param {string} key */
  press(key) {
    this.#keys.get(key)?.();
    return this.#keys.has(key);
  }

  #togglePause() {
    if (!this.#game) return;
    const { episode } = this.#game;
    const { step, finished } = episode.position;
    const resumes = this.#paused || finished;
    this.#pauseAt(finished ? 0 : step);
    this.#paused = !resumes;
    this.#showViews(episode);
  }

  /** @param {number} steps */
  #stepBy(steps) {
    if (this.#game) this.#pauseAt(this.#game.episode.position.step + steps);
  }

  /** @param {number} step */
  #pauseAt(step) {
    if (!this.#game) return;
    this.#paused = true;
    this.#game.episode.seek(step);
    this.#game.clock.settle();
    this.#showViews(this.#game.episode);
  }

  /** @param {number} places */
  #shiftSpeed(places) {
    const index = this.#speed.selectedIndex + places;
    if (index in this.#speed.options) this.#speed.selectedIndex = index;
  }

  /** @param {Episode} episode */
  #showViews(episode) {
    const { step, length, score, finished, over } = episode.position;
    this.#views = { step, age: 0 };
    this.#slider.max = String(length);
    this.#slider.valueAsNumber = step;
    byId("step-count").textContent = grouped(step);
    byId("score").textContent = grouped(score);
    const offer = finished ? "Again" : this.#paused ? "Go on" : "Pause";
    byId("pause").dataset.offer = byId("pause-label").textContent = offer;
    this.#screen.notify(finished && !over ? "The end" : "");
    this.#decision.show(episode);
    this.#planes.show(episode);
  }
}
