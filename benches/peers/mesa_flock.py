"""flockd's `benchmark` rules as a Mesa model. Arguments: boids, side, radius, steps. Prints a line of JSON."""

import json
import sys
import time

import numpy as np
from mesa import Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

MAX_SPEED, MAX_FORCE = 3.0, 0.1


def limit(vector: np.ndarray, most: float) -> np.ndarray:
    length = np.hypot(*vector)
    return vector * (most / length) if length > most else vector


class Bird(ContinuousSpaceAgent):
    def __init__(self, model: "Sky") -> None:
        super().__init__(model.sky, model)
        self.position = model.rng.uniform(0, model.sky.width, 2)
        self.velocity = model.rng.uniform(-1, 1, 2)

    def steer(self, wish: np.ndarray) -> np.ndarray:
        length = np.hypot(*wish)
        return limit(wish * (MAX_SPEED / length) - self.velocity, MAX_FORCE) if length > 0 else wish

    def step(self) -> None:
        others, distances = self.get_neighbors_in_radius(self.model.radius)
        self.model.neighbors += len(others)
        if others:
            offsets = self.space.calculate_difference_vector(self.position, agents=others)
            close = distances < 0.4 * self.model.radius
            crowding = (offsets[close] / np.maximum(distances[close, None] ** 2, 1e-6)).sum(axis=0)
            align = self.steer(np.sum([other.velocity for other in others], axis=0))
            force = align + self.steer(offsets.sum(axis=0)) + 1.5 * self.steer(-crowding)
            self.velocity = limit(self.velocity + limit(force, MAX_FORCE), MAX_SPEED)
        self.position = self.position + self.velocity


class Sky(Model):
    def __init__(self, count: int, side: float, radius: float) -> None:
        super().__init__(seed=1)
        self.sky = ContinuousSpace([[0, side], [0, side]], torus=True, random=self.random, n_agents=count)
        self.radius, self.neighbors = radius, 0
        for _ in range(count):
            Bird(self)

    def step(self) -> None:
        self.agents.do("step")


if __name__ == "__main__":
    count, side, radius, steps = map(float, sys.argv[1:])
    sky = Sky(int(count), side, radius)
    began = time.perf_counter()
    for _ in range(int(steps)):
        sky.step()
    rate = count * steps / (time.perf_counter() - began)
    print(json.dumps({"updates_per_second": rate, "mean_neighbors": sky.neighbors / (count * steps)}))
