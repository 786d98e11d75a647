// Shows each plane of the observation as a small picture.

/** @import { Episode } from "./core.js" */
import { byId, make, penOf } from "./dom.js";

// A colour's bytes are, from the right: red, green, blue and opacity, as they lie in memory.
const INKS = [0xfff4a03c, 0xff2edcff, 0xff747dff, 0xff9ae67c, 0xffc878ff, 0xff2692ff, 0xffff98c0];

export class PlanesView {
  /** @type {{pen: CanvasRenderingContext2D, image: ImageData, pixels: Uint32Array}[]} */
  #planes = [];

  /** @param {Episode} episode */
  fit({ about: { channels, shape } }) {
    const [, height, width] = shape;
    byId("planes-shape").textContent = shape.join(" × ");
    byId("planes").replaceChildren();
    this.#planes = channels.map(({ name, meaning }) => {
      const canvas = make("canvas", { width, height });
      // A long name breaks at an underscore.
      const words = name.split(/(?=_)/).flatMap((word) => [make("wbr"), word]);
      byId("planes").append(
        make("figure", { title: meaning }, canvas, make("figcaption", {}, ...words)),
      );
      const image = new ImageData(width, height);
      return { pen: penOf(canvas), image, pixels: new Uint32Array(image.data.buffer) };
    });
  }

  /** @param {Episode} episode */
  show(episode) {
    const cells = episode.observe();
    this.#planes.forEach(({ pen, image, pixels }, channel) => {
      const ink = INKS[channel % INKS.length];
      for (let at = 0; at < pixels.length; ++at) {
        pixels[at] = cells[channel * pixels.length + at] ? ink : 0;
      }
      pen.putImageData(image, 0, 0);
    });
  }
}
