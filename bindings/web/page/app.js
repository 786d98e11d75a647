// Holds the setup and its episode. A change takes effect whole, or else leaves a message and nothing
// more.

/** @import { LoadedFile, Mode, ModeName, Setup } from "./types.js" */
import { readAddress, writeAddress } from "./address.js";
import * as core from "./core.js";
import { setupFor } from "./files.js";
import { clearMessage, showError } from "./message.js";
import { needsPolicy, shippedPolicy } from "./policies.js";
import { firstSetup, withGame } from "./setup.js";

/** @param {Setup} setup */
async function episodeOf({ mode, seed, options, agent, replay, ...setup }) {
  if (replay) return core.Episode.fromReplay(replay);
  const game = core.findGame(setup.game);
  if (mode === "draw" && !game.hasLevelFiles) throw new Error(`${game.name} has no level files`);
  const request = { game: game.name, seed, options, agent: mode === "watch" ? agent : undefined };
  if (game.players === 1 && request.agent?.split(":")[0] === "medium") {
    throw new Error(
      `this page has no medium agent; run gridcade watch ${game.name} --agent medium`,
    );
  }
  if (game.players === 1 && !needsPolicy(request.agent ?? "")) return core.Episode.start(request);
  return core.Episode.start({ ...request, policy: setup.policy ?? (await shippedPolicy(game)) });
}

export class App {
  /** @type {Partial<Record<ModeName, Mode>>} */
  modes = {};
  /** @type {((episode: core.Episode, setup: Setup) => void)[]} Told of each new episode. */
  listeners = [];
  /** @type {core.Episode | undefined} */
  episode;
  /** The latest that was asked for and has not failed. A policy may still be on its way. */
  setup = firstSetup();
  #shown = this.setup;

  get mode() {
    return this.episode && this.modes[this.#shown.mode];
  }

  /**
   * Returns whether the setup is now shown.
   * @param {Setup} setup
   */
  async open(setup) {
    this.setup = setup;
    try {
      const episode = await episodeOf(setup);
      if (this.setup !== setup) {
        episode.close();
        return false;
      }
      this.#show(episode, setup);
      return true;
    } catch (error) {
      if (this.setup !== setup) return false;
      this.setup = this.#shown;
      showError(error);
      return false;
    }
  }

  /** @param {Partial<Setup>} changes */
  change(changes) {
    return this.open({ ...this.setup, ...changes });
  }

  /**
   * Takes changes that the mode has checked, and shows itself.
   * @param {Partial<Setup>} changes
   */
  amend(changes) {
    const nothingPending = this.setup === this.#shown;
    this.#shown = { ...this.#shown, ...changes };
    if (nothingPending) this.setup = this.#shown;
    writeAddress(this.#shown);
  }

  /** @param {Promise<LoadedFile>} file */
  async openFile(file) {
    try {
      await this.open(setupFor(await file, this.setup));
    } catch (error) {
      showError(error);
    }
  }

  /** @param {string} address */
  async visit(address) {
    try {
      const { setup, file } = readAddress(address, firstSetup());
      if (file === undefined) {
        await this.open(setup);
      } else if (await this.open({ ...setup, mode: "play" })) {
        showError(`This link can't hold the file ${file}. Drop it on the page to watch it.`);
      }
    } catch (error) {
      showError(error);
    }
    // There is always something to play, even when no policy can be fetched.
    if (!this.episode && this.setup === this.#shown) {
      const { game, seed, options } = this.setup;
      this.#enter(core.Episode.start({ game, seed, options }), { ...this.setup, mode: "play" });
    }
  }

  /**
   * @param {core.Episode} episode
   * @param {Setup} setup
   */
  #show(episode, setup) {
    const { game, seed, options } = episode.about;
    const { replay } = setup;
    const shown = replay ? { ...withGame(setup, game.name), replay, options } : setup;
    clearMessage();
    this.#enter(episode, { ...shown, game: game.name, seed });
    writeAddress(this.setup);
  }

  /**
   * @param {core.Episode} episode
   * @param {Setup} setup
   */
  #enter(episode, setup) {
    this.mode?.leave?.();
    this.episode?.close();
    this.episode = episode;
    this.setup = this.#shown = setup;
    for (const listener of this.listeners) listener(episode, setup);
    this.mode?.enter(episode, setup);
  }
}
