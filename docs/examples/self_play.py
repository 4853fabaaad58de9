"""Learns a Battlesnake policy by playing it against itself, and saves it as weights.npy."""

import numpy as np
from learnt_bot import chances, features

from gamed import envs

env = envs.parallel_env("battlesnake", players=2, width=7, height=7, max_turns=50, seed=1)
rng, weights = np.random.default_rng(1), np.zeros((4, 81))

for _ in range(600):
    observations, _ = env.reset()
    while env.agents:
        seen = {agent: features(observations[agent]) for agent in env.agents}
        actions = {agent: rng.choice(4, p=chances(weights, seen[agent])) for agent in env.agents}
        observations, rewards, *_ = env.step(actions)
        for agent, reward in rewards.items():
            weights[actions[agent]] += 0.1 * min(reward, 0) * seen[agent]  # Learn from each loss.

np.save("weights.npy", weights)
