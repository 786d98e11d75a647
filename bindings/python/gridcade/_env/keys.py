"""The keys for each action, as `gymnasium.utils.play` wants them."""

from collections.abc import Sequence

_BUTTONS = {"fire": ord(" "), "bomb": ord("b")}
# SDL's key codes, which are pygame's.
_ARROWS = {"right": 0x4000004F, "left": 0x40000050, "down": 0x40000051, "up": 0x40000052}
_LETTERS = {"right": ord("d"), "left": ord("a"), "down": ord("s"), "up": ord("w")}


def keys_to_action(action_names: Sequence[str]) -> dict[tuple[int, ...], int]:
    """An action's name lists the controls that it holds. With no key held, action 0 is taken."""
    return {
        tuple(sorted(codes[control] for control in name.split("_"))): action
        for codes in (_ARROWS | _BUTTONS, _LETTERS | _BUTTONS)
        for action, name in enumerate(action_names)
        if set(name.split("_")) <= codes.keys()
    }
