// The setup as an address, such as #mode=watch&game=pacman&agent=expert&seed=7&lives=1. It is all
// in the fragment, which no server sees or limits in length.

/** @import { Setup } from "./types.js" */

const MODES = /** @type {const} */ (["play", "watch", "draw"]);
// Browsers limit how often an address may change, and a level changes with every key.
const QUIET_MILLISECONDS = 300;

let timer = 0;

/**
 * @param {string} address
 * @param {Setup} defaults
 * @returns {{setup: Setup, file?: string}} `file` names one that was open when it was written.
 */
export function readAddress(address, defaults) {
  const fields = Object.fromEntries(new URLSearchParams(new URL(address).hash.slice(1)));
  const { mode: typed, game, agent, seed, file, ...options } = fields;
  const mode = MODES.find((name) => name === (typed ?? defaults.mode));
  if (!mode) throw new Error(`mode is '${typed}'; it must be one of: ${MODES.join(", ")}`);
  const setup = {
    mode,
    game: game ?? defaults.game,
    agent: agent || defaults.agent,
    seed: seed ?? defaults.seed,
    options,
  };
  return { setup, file };
}

/** @param {Setup} setup */
export function addressOf({ mode, game, agent, seed, options, policy, replay }) {
  const file = replay ?? policy;
  const fields = new URLSearchParams({
    mode,
    game,
    ...(mode === "watch" && !replay && { agent }),
    seed,
    ...options,
    ...(mode === "watch" && file && { file: file.name }),
  });
  const address = new URL(location.href);
  address.hash = fields.toString();
  return address.href;
}

/** @param {Setup} setup */
export function writeAddress(setup) {
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", addressOf(setup)), QUIET_MILLISECONDS);
}

/** @param {(address: string) => void} visit */
export function onNewAddress(visit) {
  addEventListener("hashchange", (event) => {
    clearTimeout(timer);
    visit(event.newURL);
  });
}
