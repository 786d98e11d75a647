// Turns controls into actions, whose names list the controls that they hold: up_left_fire.

/** @import { Episode } from "./core.js" */
/** @import { Game } from "./types.js" */

// So a turn may be pressed two cells early.
const TURN_STEPS = 3;

/**
 * The controls that each action holds.
 * @param {Game} game
 */
export function controlsByAction(game) {
  return game.actions.map(({ name }) => (name === "noop" ? [] : name.split("_")));
}

export class Joystick {
  #episode;
  #actions;
  /** @type {string[]} */
  #held = [];
  /** @type {string[]} So that a press between two steps is not lost. */
  #tapped = [];
  /** A maze's rules drop a turn that has no exit yet, so it is remembered for a few steps. */
  #turn = { action: 0, stepsLeft: 0 };

  /** @param {Episode} episode */
  constructor(episode) {
    this.#episode = episode;
    this.#actions = controlsByAction(episode.about.game);
  }

  /** @param {string} control */
  press(control) {
    this.release(control);
    this.#held.push(control);
    this.#tapped.push(control);
    const { game, inMaze } = this.#episode.about;
    const action = game.actions.findIndex(({ name }) => name === control);
    if (inMaze && action >= 0) this.#turn = { action, stepsLeft: TURN_STEPS };
  }

  /** @param {string} control */
  release(control) {
    this.#held = this.#held.filter((held) => held !== control);
  }

  forgetTaps() {
    this.#tapped = [];
    this.#turn.stepsLeft = 0;
  }

  takeAction() {
    const pressed = [...this.#held, ...this.#tapped];
    this.#tapped = [];
    if (this.#turn.stepsLeft > 0) {
      this.#turn.stepsLeft -= 1;
      if (this.#episode.matters(this.#turn.action)) {
        this.forgetTaps();
        return this.#turn.action;
      }
    }
    // The action that uses the latest control pressed, then the one before, and so on.
    const weights = this.#actions.map((controls) =>
      controls.every((control) => pressed.includes(control))
        ? controls.reduce((sum, control) => sum + 2 ** pressed.lastIndexOf(control), 0)
        : -1,
    );
    return weights.indexOf(Math.max(...weights));
  }
}
