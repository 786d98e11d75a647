"""Spreads a slow agent's episodes over a Ray cluster. Needs ``gridcade[ray]`` on every node.

Give the cluster's address as the argument. Without one, Ray starts on this machine.
"""

import sys

import gridcade


def main(address: str = "local", episodes: int = 64, budget: int = 2048) -> gridcade.Evaluation:
    result = gridcade.evaluate("pacman", f"planner:budget={budget}", episodes, ray_address=address)
    print(result)
    return result


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "local")
