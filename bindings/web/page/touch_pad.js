// The controls for fingers: a pad that a thumb can slide around, and buttons.

/** @import { Game } from "./types.js" */
import { byId } from "./dom.js";

/** @type {Record<string, [number, number]>} */
const DIRECTIONS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };
// This radius is a share of the pad's width.
const DEAD_RADIUS = 0.08;

/**
 * The cosine of the angle between a move and (x, y), times the length of (x, y).
 * @param {string[]} move
 * @param {number} x
 * @param {number} y
 */
function reach(move, x, y) {
  const along = move.reduce((sum, way) => sum + DIRECTIONS[way][0] * x + DIRECTIONS[way][1] * y, 0);
  return along / Math.sqrt(move.length);
}

export class TouchPad {
  /** @type {string[][]} The game's ways to move, such as ["up", "left"]. */
  #moves = [];
  #onChange;

  /** @param {(control: string, down: boolean) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
    const pad = byId("pad");
    this.#track(pad, (event) => {
      const box = pad.getBoundingClientRect();
      const x = (event.clientX - box.x) / box.width - 0.5;
      const y = (event.clientY - box.y) / box.height - 0.5;
      const reaches = this.#moves.map((move) => reach(move, x, y));
      const furthest = Math.max(...reaches);
      return furthest < DEAD_RADIUS ? [] : this.#moves[reaches.indexOf(furthest)];
    });
    for (const control of ["fire", "bomb"]) this.#track(byId(control), () => [control]);
  }

  /** @param {Game} game */
  fit(game) {
    this.#moves = game.actions
      .map(({ name }) => name.split("_"))
      .filter((controls) => controls.every((control) => control in DIRECTIONS));
  }

  /**
   * Holds the controls that a finger on the element stands for, until it is lifted.
   * @param {HTMLElement} element
   * @param {(event: PointerEvent) => string[]} controlsAt
   */
  #track(element, controlsAt) {
    /** @type {string[]} */
    let held = [];
    /** @param {string[]} controls */
    const hold = (controls) => {
      for (const control of held) if (!controls.includes(control)) this.#onChange(control, false);
      for (const control of controls) if (!held.includes(control)) this.#onChange(control, true);
      held = controls;
      element.dataset.held = held.join(" ");
    };
    element.addEventListener("pointerdown", (event) => {
      element.setPointerCapture(event.pointerId);
      hold(controlsAt(event));
    });
    element.addEventListener("pointermove", (event) => {
      if (element.hasPointerCapture(event.pointerId)) hold(controlsAt(event));
    });
    element.addEventListener("lostpointercapture", () => hold([]));
    element.addEventListener("contextmenu", (event) => event.preventDefault());
  }
}
