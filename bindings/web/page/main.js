// Starts the page, and joins its parts.

import { addressOf, onNewAddress } from "./address.js";
import { App } from "./app.js";
import * as core from "./core.js";
import { byId, onClick } from "./dom.js";
import { DrawMode } from "./draw.js";
import { onFile, save } from "./files.js";
import { routeKeys } from "./keyboard.js";
import { showError, showNews } from "./message.js";
import { setUpNavigation } from "./navigation.js";
import { PlayMode } from "./play.js";
import { Screen } from "./screen.js";
import { setUpSettings } from "./settings.js";
import { WatchMode } from "./watch.js";

// After a stall, play goes on without rushing to catch up.
const LONGEST_FRAME_SECONDS = 0.1;

/** @param {App} app */
function animate(app) {
  let before = performance.now();
  /** @param {number} now */
  const frame = (now) => {
    requestAnimationFrame(frame);
    app.mode?.tick?.(Math.min(Math.max(now - before, 0) / 1000, LONGEST_FRAME_SECONDS));
    before = now;
  };
  requestAnimationFrame(frame);
}

/** @param {App} app */
function setUpSharing(app) {
  onClick("copy-link", async () => {
    try {
      await navigator.clipboard.writeText(addressOf(app.setup));
      showNews("The link is copied.");
    } catch {
      showError("The browser won't let this page copy. The address bar has the same link.");
    }
  });
  for (const id of ["save-replay", "save-result"]) {
    onClick(id, () => {
      const replay = app.episode?.toReplay();
      if (replay) save(replay.name, replay.bytes);
    });
  }
}

async function start() {
  await core.load();
  const app = new App();
  const screen = new Screen();
  app.modes = {
    play: new PlayMode(app, screen),
    watch: new WatchMode(app, screen),
    draw: new DrawMode(app, screen),
  };
  setUpNavigation(app, screen);
  setUpSettings(app, screen);
  setUpSharing(app);
  routeKeys(app);
  onFile((file) => app.openFile(file));
  /** @param {string} address */
  const visit = async (address) => {
    await app.visit(address);
    if (app.setup.mode === "play") screen.focus();
  };
  onNewAddress(visit);
  animate(app);
  await visit(location.href);
}

start().catch((error) => {
  byId("loading").textContent = `Gridcade could not start in this browser: ${error.message}`;
});
