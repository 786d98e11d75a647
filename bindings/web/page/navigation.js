// The buttons that choose a mode and a game, and the text about that game.

/** @import { App } from "./app.js" */
/** @import { Screen } from "./screen.js" */
/** @import { Game, ModeName, Setup } from "./types.js" */
import * as core from "./core.js";
import { byId, make, onClick, penOf } from "./dom.js";
import { withGame, withMode } from "./setup.js";

// Far enough into an episode for the field to be busy.
const THUMBNAIL_STEP = 350;
const MATCH_THUMBNAIL_STEP = 30;
/** @type {ModeName[]} */
const MODES = ["play", "watch", "draw"];

/** @param {Game} game */
function thumbnailOf({ name, defaultAgent, players }) {
  const episode = core.Episode.start({ game: name, seed: "0", options: {}, agent: defaultAgent });
  const { width, height, framesPerStep } = episode.about;
  const canvas = make("canvas", { width, height });
  episode.seek(players > 1 ? MATCH_THUMBNAIL_STEP : THUMBNAIL_STEP);
  penOf(canvas).putImageData(episode.draw(framesPerStep - 1), 0, 0);
  episode.close();
  return canvas;
}

/** @param {Game} game */
function describe(game) {
  document.title = `${game.title} · Gridcade`;
  byId("game-title").textContent = game.title;
  byId("game-summary").textContent = `${game.summary}.`;
  const paragraphs = game.rules.trim().split("\n\n");
  byId("rules").replaceChildren(...paragraphs.map((text) => make("p", {}, text)));
}

/**
 * @param {App} app
 * @param {Screen} screen
 */
export function setUpNavigation(app, screen) {
  /** @param {Setup} setup */
  const go = async (setup) => {
    // The screen takes the focus, or else the space bar would press the button again.
    if ((await app.open(setup)) && setup.mode !== "draw") screen.focus();
  };
  for (const mode of MODES) onClick(`mode-${mode}`, () => go(withMode(app.setup, mode)));
  onClick("play-level", () => go(withMode(app.setup, "play")));
  onClick("watch-level", () => go(withMode(app.setup, "watch")));
  onClick("edit-level", () => go(withMode(app.setup, "draw")));

  const cards = core.catalogue().games.map((game) => {
    const onclick = () => go(withGame(app.setup, game.name));
    const label = make("span", {}, game.family ? game.title.replace(/^\S+ /, "") : game.title);
    return { game, button: make("button", { type: "button", onclick }, thumbnailOf(game), label) };
  });
  // The cards of one family show at a time. A family's name starts each of its games' titles.
  const firsts = cards.filter(({ game }, index) => game.family !== cards[index - 1]?.game.family);
  const families = firsts.map(({ game }) => {
    const onclick = () => go(withGame(app.setup, game.name));
    const name = game.family ? game.title.split(" ")[0] : "Arcade";
    return { game, button: make("button", { type: "button", onclick }, name) };
  });
  byId("families").append(...families.map(({ button }) => button));
  byId("games").append(...cards.map(({ button }) => button));

  app.listeners.push(({ about }, setup) => {
    document.body.dataset.mode = setup.mode;
    for (const mode of MODES) {
      byId(`mode-${mode}`).setAttribute("aria-pressed", String(mode === setup.mode));
    }
    for (const { game, button } of cards) {
      button.setAttribute("aria-pressed", String(game.name === setup.game));
      button.hidden = game.family !== about.game.family;
      button.disabled = setup.mode === "draw" && !game.hasLevelFiles;
      button.title = button.disabled ? "This game has no levels to draw" : game.summary;
    }
    for (const { game, button } of families) {
      button.setAttribute("aria-pressed", String(game.family === about.game.family));
      button.disabled = setup.mode === "draw" && !game.hasLevelFiles;
    }
    describe(about.game);
  });
}
