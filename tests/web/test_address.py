"""The address holds the episode."""

import pytest
from playwright.sync_api import expect


def test_a_copied_link_shows_the_same_episode(visitors):
    sender = visitors(permissions=["clipboard-read", "clipboard-write"])
    sender.open()
    sender("games").get_by_text("Crush Roller").click()
    sender("agent").select_option("random")
    sender("seed").fill(str(2**64 - 3))
    sender.page.get_by_text("Options", exact=True).click()
    sender.page.get_by_label("start_stage").fill("2,7")
    sender.press("Enter")
    fields = sender.address_with(start_stage="2,7")
    assert fields == dict(
        mode="watch", game="crush_roller", agent="random", seed=str(2**64 - 3), start_stage="2,7"
    )
    sender("copy-link").click()
    expect(sender("message-text")).to_have_text("The link is copied.")

    receiver = visitors()
    receiver.follow(sender.page.evaluate("navigator.clipboard.readText()"))
    replays = []
    for visitor in (sender, receiver):
        visitor.watch_to_the_end()
        replays.append(visitor.download("save-replay").read_text())
    assert replays[0] == replays[1]


def test_an_edited_address_is_followed_and_its_names_may_be_typed_freely(user):
    user.open(agent="expert")
    user.page.goto(f"{user.home}#mode=play&game=TwinBee-v0&seed=1e3")
    expect(user("game-title")).to_have_text("TwinBee")
    user.address_with(game="twinbee", seed="1000")


def test_a_link_says_which_file_it_lacks(user):
    user.open(game="breakout", file="best.replay")
    expect(user("message-text")).to_contain_text("can't hold the file best.replay")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "<img src=x>"}, "there is no game '<img src=x>'; the games are: breakout"),
        ({"agent": "<b>me</b>"}, "there is no agent '<b>me</b>'; the agents are: random"),
        ({"agent": "trained:policy=a"}, "there is no checkpoint at a"),
        ({"mode": "edit"}, "mode is 'edit'; it must be one of: play, watch, draw"),
        ({"mode": "draw", "game": "shooter"}, "shooter has no level files"),
        ({"seed": 2**64}, f"seed is '{2**64}'; it must be an integer from 0 to {2**64 - 1}"),
        ({"lives": 10}, "lives is '10'; it must be"),
        ({"layout": "a.txt"}, "pacman has no option 'layout' on this page; its options are: view"),
        ({"layout_text": "#?#"}, "layout_text: line 1, column 2"),
    ],
)
def test_a_bad_address_gets_a_message_and_a_game_to_play(user, fields, message):
    user.open(**fields)
    expect(user("message-text")).to_contain_text(message)
    user.press("ArrowLeft")
    expect(user("race-step")).not_to_have_text("step 0")
