// The game's picture, and the notice that may lie over it.

/** @import { Episode } from "./core.js" */
import { byId, make, penOf } from "./dom.js";

export class Screen {
  element = byId("screen");
  #canvas = byId("picture", HTMLCanvasElement);
  #frame = make("canvas");
  #shown = "";

  /**
   * @param {Episode} episode
   * @param {number} frame By default, the one that shows the state exactly.
   */
  show(episode, frame = episode.about.framesPerStep - 1) {
    const { id, width, height } = episode.about;
    const wanted = `${id} ${episode.position.step} ${frame}`;
    if (wanted === this.#shown) return;
    this.#shown = wanted;
    if (this.#frame.width !== width || this.#frame.height !== height) this.#resize(width, height);
    penOf(this.#frame).putImageData(episode.draw(frame), 0, 0);
    penOf(this.#canvas).drawImage(this.#frame, 0, 0, this.#canvas.width, this.#canvas.height);
  }

  /**
   * With no title there is no notice.
   * @param {string} title
   * @param {string} detail
   */
  notify(title = "", detail = "") {
    byId("notice").classList.toggle("shown", title !== "");
    byId("notice-title").textContent = title;
    byId("notice-detail").textContent = detail;
  }

  focus() {
    this.element.focus({ preventScroll: true });
    byId("stage").scrollIntoView({ block: "nearest" });
  }

  /**
   * Pixels are doubled exactly, and the browser then scales that smoothly. So they stay sharp and
   * even at any size.
   * @param {number} width
   * @param {number} height
   */
  #resize(width, height) {
    Object.assign(this.#frame, { width, height });
    Object.assign(this.#canvas, { width: 2 * width, height: 2 * height });
    penOf(this.#canvas).imageSmoothingEnabled = false;
    byId("stage").style.setProperty("--aspect", String(width / height));
  }
}
