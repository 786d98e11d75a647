"""Makes the notebook, and the tables between ``<!-- table: NAME -->`` and its end in docs/."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import attack
import jupytext
import nbformat

import gridcade
from gridcade.experiments import report

DOCS = Path(__file__).parents[1] / "docs"
BASELINES = "eval --agent random,planner,medium,trained,expert:epsilon=0.1,expert --episodes 100"
MINATAR_AGENTS = ("random", "planner", "medium", "trained", "expert")
LEARNERS = {"reference": "native PPO", "reference PQN": "native PQN", "reference CNN": "native CNN"}
SEARCH = "eval --agent search --episodes 20"
#: Each path gives the text that its page should have.
Pages = dict[Path, str]


def ask(words: str) -> Any:
    return json.loads(
        subprocess.check_output([sys.executable, "-m", "gridcade", *words.split(), "--json"])
    )


def markdown(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def filled(page: str, **tables: str) -> Pages:
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, table in tables.items():
        match = re.search(rf"<!-- table: {name} -->\n(.*?)<!-- end table -->", text, re.DOTALL)
        if match is None:
            raise ValueError(f"{page} has no place for the table {name!r}")
        text = text[: match.start(1)] + table + text[match.end(1) :]
    return {DOCS / page: text}


def settings_table() -> str:
    """A game's own default is given where it differs from the general one."""
    games = {game: game for game in gridcade.games()} | {
        "MinAtar": gridcade.games("minatar")[0],
        "capture": "capture",
    }
    rows = []
    for setting in gridcade._native.settings_table():
        name, general, only_in = setting["name"], setting["default"], setting["only_in"]
        given = {"algorithm": only_in or "ppo"}
        values = {k: gridcade._native.settings_for(game, given)[name] for k, game in games.items()}
        own = [f"{game} {value}" for game, value in values.items() if value != general]
        default = f"{general} ({', '.join(own)})" if own else general
        meaning = f"{only_in.upper()}: " * bool(only_in) + setting["meaning"]
        rows.append([f"`{name}`", default, meaning])
    return markdown(["setting", "default", "meaning"], rows)


def reference_table(games: list[str]) -> str:
    """A cell has the IQM, normalised where the game has a scale, and then each seed's points."""
    made, lines = report(games, reference=True), []
    for label, setting in made.settings.items():
        rows = {row["game"]: row for row in made.rows if row["setting"] == label}
        cells = []
        for game in games:
            score, normalised = rows[game]["score"], rows[game]["normalised"]
            shown = "{:.4g}" if normalised is None else "{:.0f}"
            seeds = ", ".join(shown.format(run.score) for run in setting[game])
            summary = f"{score:,.1f}" if normalised is None else f"{normalised:.2f}"
            cells.append(f"**{summary}**<br>{seeds}")
        if overall := rows.get("overall"):
            cells.append(
                "**{:.2f}**<br>{:.2f} - {:.2f}".format(overall["normalised"], *overall["ci95"])
            )
        name = label.split(",")[0]
        learner = LEARNERS.get(name, name.removeprefix("reference "))
        steps = rows[games[0]]["steps"] / 1e6
        lines.append([f"{learner}, {steps:.0f}M steps", *cells])
    names = [gridcade._native.game_of_task(game).removeprefix("minatar_") for game in games]
    return markdown(["learner", *names, "overall, with its 95% interval"][: len(lines[0])], lines)


def minatar_agents_table() -> str:
    command = f"eval minatar --agent {','.join(MINATAR_AGENTS)}"
    rows = {agent: [f"`{agent}`"] for agent in MINATAR_AGENTS}
    for result in ask(command)["results"]:
        cut_off = f" ({result['truncated_share']:.0%} cut off)" * bool(result["truncated_share"])
        rows[result["agent"]].append(f"{result['mean']:,.1f}{cut_off}")
    names = [game.removeprefix("minatar_") for game in gridcade.games("minatar")]
    table = markdown(["mean of 100 episodes", *names], rows.values())
    return f"From `gridcade {command}`:\n\n{table}"


def game_pages() -> Pages:
    """Each page that describes the code, as it should be."""

    def numbered(kind: str, items: list[dict[str, str]], meaning: str, first: int = 0) -> str:
        rows = ([i, f"`{item['name']}`", item["meaning"]] for i, item in enumerate(items, first))
        return markdown([kind, "name", meaning], rows)

    def channels(items: list[dict[str, Any]]) -> str:
        rows = (
            [i, f"`{item['name']}`", item["meaning"], ", ".join(item["roles"])]
            for i, item in enumerate(items)
        )
        return markdown(["channel", "name", "shows", "roles"], rows)

    def named(items: list[dict[str, str]], *header: str) -> str:
        return markdown(header, ([f"`{item['name']}`", item["meaning"]] for item in items))

    def causes(items: list[dict[str, str]]) -> str:
        return f"\n{named(items, 'cause of a lost life', 'means')}" if items else ""

    def options(items: list[dict[str, str]]) -> str:
        rows = ([f"`{item['name']}`", item["default"], item["meaning"]] for item in items)
        return markdown(["option", "default", "meaning"], rows)

    games = ask("list")["games"]
    common = [o for o in games[0]["options"] if all(o in game["options"] for game in games)]
    pages = filled("python.md", options=options(common))
    pages |= filled("training.md", settings=settings_table())
    pages |= filled("experiments.md", reference=reference_table(gridcade.games()))
    families = ("minatar", "minatar-minimal", "minatar-gymnax")
    pages |= filled("minatar.md", **{f: reference_table(gridcade.games(f)) for f in families})
    sections = []
    for game in ask("list minatar")["games"]:
        title, rules = (
            gridcade.make(game["name"]).rules.rpartition("\n\nSettings:")[0].split(". ", 1)
        )
        minimal = ", ".join(f"`{action['name']}`" for action in game["minimal_actions"])
        objects = numbered("object", game["object_kinds"], "its `state`", first=1)
        sections.append(
            f"\n## {title}\n\n{rules}\n\nIts name is `{game['name']}`, and its minimal actions are "
            f"{minimal}.\n\n{channels(game['channels'])}\n{objects}{causes(game['causes'])}"
        )
    pages |= filled("games/minatar.md", games="".join(sections))
    for game in (*games, *ask("list versus")["games"]):
        shape = " x ".join(map(str, game["shape"]))
        pages |= filled(
            f"games/{game['name']}.md",
            actions=numbered("action", game["actions"], "does"),
            channels=f"`{game['id']}` has planes of shape {shape}. A plane's roles are its "
            "[common planes](../research.md#one-network-for-all-games).\n\n"
            + channels(game["channels"]),
            objects=numbered("kind", game["object_kinds"], "state", first=1),
            events=named(game["events"], "event", "counts when") + causes(game["causes"]),
            gauges=numbered("gauge row", game["gauges"], "shows"),
            options="Beside the [common options](../python.md#options):\n\n"
            + options([option for option in game["options"] if option not in common]),
        )
    return pages


def scores_table(command: str) -> str:
    rows = [
        {
            "game": result["game"],
            "agent": f"`{result['agent']}`",
            "mean": f"{result['mean']:,.1f}",
            "95% interval": "{:,.1f} - {:,.1f}".format(*result["ci95"]),
            "IQM": f"{result['iqm']:,.1f}",
            "steps": f"{result['mean_length']:,.0f}",
            "stages": f"{result['mean_stages_cleared']:.1f}",
            "clears one": f"{sum(map(bool, result['stages_cleared'])) / result['episodes']:.0%}",
            "cut off": f"{result['truncated_share']:.0%}",
            "normalised": f"{result['normalised']:.3f}",
        }
        for result in ask(command)["results"]
    ]
    table = markdown(list(rows[0]), [row.values() for row in rows])
    return f"```sh\ngridcade {command}\n```\n\n{table}"


def baselines_page() -> Pages:
    return filled("baselines.md", baselines=scores_table(BASELINES))


def levels_page() -> Pages:
    rows = []
    for game in ask("list")["games"]:
        if any(option["name"] == "levels" for option in game["options"]):
            results = [
                gridcade.evaluate(game["name"], agent, levels=levels)
                for agent in ("expert", "trained")
                for levels in (None, range(10_000))
            ]
            cells = [f"{r.mean:,.0f} points, {r.mean_stages_cleared:.1f} stages" for r in results]
            rows.append([game["name"], *cells])
    header = ["game", "expert, built in", "generated", "trained, built in", "generated"]
    return filled("levels.md", levels=markdown(header, rows))


def datasets_page() -> Pages:
    agents, rows = ["random", "medium", "expert"], []
    for game in (*gridcade.games(), *gridcade.games("minatar")):
        rows.append([game])
        for agent in (*agents, agents):
            data = gridcade.dataset(game, agent, 1e6, obs="packed")
            rows[-1].append(f"{data.scores[data.is_whole].mean():,.1f}<br>`{data.fingerprint}`")
    header = ["game", *(f"`{agent}`" for agent in agents), "the three, in that order"]
    return filled("datasets.md", datasets=markdown(header, rows))


def attacks_page() -> Pages:
    columns = [attack.attack(game) for game in gridcade.games()]
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    return filled("baselines.md", attacks=markdown(["", *gridcade.games()], rows))


def notebook() -> Pages:
    made = jupytext.read(DOCS / "tutorial.md")
    made.metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    for number, cell in enumerate(made.cells):
        cell.id, cell.metadata = f"cell-{number}", {}
    return {DOCS / "tutorial.ipynb": nbformat.writes(made) + "\n"}


#: The search has a step of its own, since it takes minutes.
STEPS = {
    "tables": game_pages,
    "baselines": lambda: baselines_page() | filled("minatar.md", agents=minatar_agents_table()),
    "search": lambda: filled("baselines.md", search=scores_table(SEARCH)),
    "levels": levels_page,
    "datasets": datasets_page,
    "attacks": attacks_page,
    "notebook": notebook,
}
