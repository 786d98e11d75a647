"""Watch: its controls, its agents, and what it shows of a policy."""

import json
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect
from safetensors.numpy import load_file

import gridcade

RUN = Path(__file__).parents[1] / "fixtures" / "stored" / "0.2.0" / "run"


def test_keys_step_pause_and_change_the_speed(user):
    user.stop_time()
    user.open(game="breakout", agent="expert")
    user.press("ArrowRight", "n", "n", "ArrowLeft")
    user.wait(1)
    assert user.number("step-count") == 2

    user.press("+", "+", "+", "-", "Space")
    user.wait(1)
    user.press("Space")
    reached = user.number("step-count")
    assert reached == pytest.approx(2 + 4 * 10, abs=1)
    user.wait(1)
    assert user.number("step-count") == reached


def test_space_pauses_after_a_click_on_a_game(visitors):
    user = visitors(reduced_motion="no-preference")
    user.open(agent="expert")
    user("games").get_by_text("TwinBee").click()
    expect(user("game-title")).to_have_text("TwinBee")
    user.press("Space")
    expect(user("pause-label")).to_have_text("Go on")


def test_every_built_in_agent_but_medium_can_be_chosen(user, cli):
    listed = [agent["name"] for agent in json.loads(cli("list", "--json"))["agents"]]
    names = [name.split("[")[0].split(":")[0] for name in listed]
    names = [name for name in names[: names.index("python")] if name != "medium"]
    user.open(game="capture", agent="search")
    assert user("agent").locator("option:enabled").all_inner_texts() == names
    for name in names:
        user("agent").select_option(name)
        expect(user("step-count")).to_have_text("0")
        user("step").click()
        expect(user("step-count")).to_have_text("1")
        expect(user("agent")).to_have_value(name)


@pytest.mark.parametrize("agent", ["medium", "medium:epsilon=0.1"])
def test_a_link_to_medium_says_where_to_watch_it(agent, user):
    user.open(game="pacman", agent=agent)
    expect(user("message-text")).to_contain_text("gridcade watch pacman --agent medium")


def test_a_game_without_a_greedy_player_does_not_offer_one(user):
    user.open(game="capture", agent="greedy")
    user("families").get_by_text("Arcade").click()
    expect(user("game-title")).to_have_text("Breakout")
    assert user("agent").locator("option:disabled").all_text_contents() == ["greedy"]


def test_a_wrong_setting_is_refused_and_the_episode_stays(user):
    user.open(agent="expert")
    user("step").click()
    user("agent-argument").fill("epsilon=2")
    user.press("Enter")
    expect(user("message-text")).to_have_text("epsilon is '2'; it must be a number from 0 to 1")
    assert user.number("step-count") == 1

    user("agent-argument").fill("epsilon=0.5")
    user.press("Enter")
    user.address_with(agent="expert:epsilon=0.5")
    expect(user("message-text")).to_be_empty()


def test_the_chances_and_the_value_are_the_networks(user):
    tensors = load_file(RUN / "checkpoint.safetensors")
    env = gridcade.make("breakout", obs="sparse")
    obs, agent = env.reset(seed=0)[0], gridcade.Agent(RUN, env)
    user.open(mode="play")
    user.drop(RUN)
    for _ in range(4):
        out = tensors["network.rows.weight"][obs[obs > 0]].sum(0) + tensors["network.bias"]
        for layer in ("network.hidden", "network.head"):
            out = tensors[f"{layer}.weight"] @ np.maximum(out, 0) + tensors[f"{layer}.bias"]
        expect(user("value")).to_have_text(f"{out[-1]:.2f}")
        chances = np.exp(out[:-1]) / np.exp(out[:-1]).sum()
        expect(user("actions").locator(".chance")).to_have_text([f"{c:.0%}" for c in chances])
        action = agent.act()
        marked = user("actions").locator("[aria-current=true]")
        expect(marked).to_contain_text(env.action_names[action])
        obs = env.step(action)[0]
        user("step").click()


def test_a_policy_is_fetched_when_it_is_first_needed(user):
    def fetched():
        return [url.rsplit("/")[-1] for url in user.requests if "safetensors" in url]

    user.open(game="shooter", agent="expert")
    assert fetched() == []
    for agent in ("trained", "search"):
        user("agent").select_option(agent)
        user.address_with(agent=agent)
        assert fetched() == ["shooter-v0.safetensors"]


def test_a_policy_that_cannot_be_fetched_is_reported_and_can_be_tried_again(user):
    user.page.route("**/*.safetensors", lambda route: route.fulfill(status=503), times=1)
    user.open()
    expect(user("message-text")).to_have_text(
        "can't fetch the policy pacman-v0.safetensors: the server answered 503"
    )
    user("mode-watch").click()
    expect(user("value")).to_be_visible()
