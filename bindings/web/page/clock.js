// Turns time into an episode's steps, and the frames between them, at the arcade's speed.

/** @import { Episode } from "./core.js" */

export class Clock {
  #episode;
  /** With a fraction. A step's last frame shows its state exactly. */
  #frame = 0;

  /** @param {Episode} episode */
  constructor(episode) {
    this.#episode = episode;
    this.settle();
  }

  get frame() {
    return Math.floor(this.#frame);
  }

  /** Goes to the frame that shows the state exactly. */
  settle() {
    this.#frame = this.#episode.about.framesPerStep - 1;
  }

  /**
   * @param {number} seconds
   * @param {() => boolean} takeStep Called when one is due. If it takes none, the time is dropped.
   */
  advance(seconds, takeStep) {
    const { framesPerStep, framesAfterEnd, stepsPerSecond } = this.#episode.about;
    this.#frame += seconds * stepsPerSecond * framesPerStep;
    while (this.#frame >= framesPerStep && takeStep()) this.#frame -= framesPerStep;
    const frames = framesPerStep + (this.#episode.position.over ? framesAfterEnd : 0);
    if (this.#frame >= frames) this.#frame = frames - 1;
  }
}
