"""The browser page's frames a second in headless Chromium, for docs/web.md.

Run `make test-web` first: it builds the page and installs the browser.
"""

import functools
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import gridcade

SITE = Path(__file__).parents[1] / "build-web" / "site"
FRAMES = 240
# An agent and its speed, or None for a person.
SCENES = [None, ("trained", "1"), ("search", "1"), ("search", "64")]

# Gives each frame's start and the time that the page's script then took, in milliseconds.
TIME_FRAMES = """count => new Promise(done => {
    const frames = [];
    const request = requestAnimationFrame;
    window.requestAnimationFrame = work => request(now => {
        const start = performance.now();
        work(now);
        if (frames.push([now, performance.now() - start]) === count) done(frames);
    });
})"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def measure(page: Page, address: str, scene: tuple[str, str] | None) -> tuple[float, float]:
    """Frames a second, and the 99th percentile of a frame's work in milliseconds."""
    page.goto("about:blank")
    if scene:
        page.goto(f"{address}&agent={scene[0]}")
        page.select_option("#speed", scene[1])
    else:
        page.goto(f"{address}&mode=play&lives=9")
        # The game waits for a click at the start, and after each lost life.
        page.locator("#picture:visible").evaluate("it => setInterval(() => it.click(), 100)")
    starts, work = np.transpose(page.evaluate(TIME_FRAMES, FRAMES))
    return 1000 / np.diff(starts).mean(), np.percentile(work, 99)


def main() -> None:
    handler = functools.partial(QuietHandler, directory=str(SITE))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, sync_playwright() as playwright:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        print("| game |", *(f"{s[0]} at {s[1]}x |" if s else "playing |" for s in SCENES))
        for game in gridcade.games():
            address = f"http://127.0.0.1:{server.server_port}/#game={game}"
            results = [measure(page, address, scene) for scene in SCENES]
            print(f"| {game} |", *(f"{rate:.1f} ({work:.1f} ms) |" for rate, work in results))
        server.shutdown()


if __name__ == "__main__":
    main()
