"""A Battlesnake that plays the policy in weights.npy."""

import json
import sys

import numpy as np

from gamed import encoding, positions


def features(observation):
    """The nine planes of the nine cells round our head."""
    planes = np.pad(observation["observation"], ((1, 1), (1, 1), (0, 0)))
    ((y, x),) = np.argwhere(planes[..., 2])
    return planes[y - 1 : y + 2, x - 1 : x + 2].ravel()


def chances(weights, seen):
    scores = np.exp(weights @ seen - max(weights @ seen))
    return scores / scores.sum()


if __name__ == "__main__":
    weights = np.load("weights.npy")
    for call in map(json.loads, sys.stdin):
        if "info" in call:
            print(json.dumps({"apiversion": "1", "author": "learnt"}), flush=True)
        elif "move" in call:
            position = positions.parse("battlesnake", call["move"])
            seen = features(encoding.observe(position, position.you))
            action = chances(weights, seen).argmax()
            print(json.dumps({"move": encoding.move_of(position, action)}), flush=True)
