"""A small language model plays Breakout on the CPU.

This needs PyTorch, and transformers 4.56 or later.
Usage: python language_model.py [MODEL]. A second run goes on from the transcript.
"""

import sys

from transformers import pipeline

import gridcade

name = sys.argv[1] if len(sys.argv) > 1 else "HuggingFaceTB/SmolLM2-135M-Instruct"
model = pipeline("text-generation", name, dtype="float32")


def ask(prompt: str) -> str:
    chat = model([{"role": "user", "content": prompt}], max_new_tokens=24, do_sample=False)
    return chat[0]["generated_text"][-1]["content"]


player = gridcade.text.Player(ask, repeat=4, transcript=f"{name.replace('/', '-')}.jsonl")
for agent in (player, "noop", "random", "expert"):
    print(gridcade.evaluate("breakout", agent, episodes=4, max_episode_steps=100))
