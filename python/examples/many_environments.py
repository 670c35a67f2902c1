"""Steps four copies of the environment, with faults, each in a process of its own."""

import gymnasium
import numpy as np

if __name__ == "__main__":
    copies = gymnasium.make_vec(
        "flotilla.env:Flotilla-v0", 4, vectorization_mode="async", boats=3, random_faults=True
    )
    copies.reset(seed=1)
    copies.action_space.seed(1)
    returns = np.zeros(copies.num_envs)
    episodes = 0
    for _ in range(100):
        rewards, ended = copies.step(copies.action_space.sample())[1:3]
        returns += rewards
        episodes += ended.sum()
    copies.close()
    print(f"{episodes} episodes ended, and the copies' errors fell by {returns.round(2)} in all.")
