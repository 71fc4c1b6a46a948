"""Times the rules of `ants` in Mesa, with sugar and scent as property layers. Arguments: ticks, seeds. Prints JSON."""

import json
import math
import sys
import time

import numpy as np
from mesa import Agent, Model
from mesa.discrete_space import PropertyLayer
from scipy import ndimage

SIDE, CELL, NEST, SPEED = 710, 10, 355, 10
CELLS = SIDE // CELL
DROP, SHARE, EVAPORATION = 60, 0.5, 0.1
TURN, WIGGLE = math.radians(45), math.radians(28)


def cell_at(x: float, y: float) -> tuple[int, int]:
    return min(max(int(x / CELL), 0), CELLS - 1), min(max(int(y / CELL), 0), CELLS - 1)


class Ant(Agent):
    """It keeps its own position, since no ant looks for another."""

    def __init__(self, model: "Colony") -> None:
        super().__init__(model)
        self.x, self.y, self.heading, self.laden = float(NEST), float(NEST), self.random.uniform(0, math.tau), False

    def sniff(self, turn: float) -> float:
        way = self.heading + turn
        return float(self.model.scent.data[cell_at(self.x + CELL * math.cos(way), self.y + CELL * math.sin(way))])

    def step(self) -> None:
        here, sugar, scent = cell_at(self.x, self.y), self.model.sugar.data, self.model.scent.data
        if self.laden and math.hypot(NEST - self.x, NEST - self.y) >= 50:
            scent[here] += DROP
            self.heading = math.atan2(NEST - self.y, NEST - self.x)
        elif self.laden or sugar[here] >= 1:
            sugar[here] -= not self.laden
            self.laden, self.heading = not self.laden, self.heading + math.pi
        elif 0.05 <= scent[here] < 2:
            left, ahead, right = self.sniff(-TURN), self.sniff(0), self.sniff(TURN)
            if max(left, right) > ahead:
                self.heading += TURN if right > left else -TURN
        self.heading += self.random.uniform(-WIGGLE, WIGGLE)
        self.x += SPEED * math.cos(self.heading)
        self.y += SPEED * math.sin(self.heading)
        if not 0 <= self.x <= SIDE:
            self.x, self.heading = -self.x % SIDE, math.pi - self.heading
        if not 0 <= self.y <= SIDE:
            self.y, self.heading = -self.y % SIDE, -self.heading


class Colony(Model):
    def __init__(self, seed: int) -> None:
        super().__init__(seed=seed)
        self.sugar, self.scent = (PropertyLayer(name, (CELLS, CELLS), 0.0) for name in ("sugar", "scent"))
        x, y = (np.indices((CELLS, CELLS)) + 0.5) * CELL
        for across, down in (565, 355), (145, 565), (75, 75):
            self.sugar.data += (np.hypot(x - across, y - down) < 50) * self.rng.integers(1, 3, x.shape)
        self.kernel = np.full((3, 3), SHARE / 8)
        self.kernel[1, 1] = 1 - SHARE
        Ant.create_agents(self, 125)

    def step(self) -> None:
        self.agents.do("step")
        self.scent.data = (1 - EVAPORATION) * ndimage.convolve(self.scent.data, self.kernel, mode="nearest")


if __name__ == "__main__":
    ticks, seeds = map(int, sys.argv[1:])
    rates, gone = [], []
    for colony in map(Colony, range(seeds)):
        seconds, is_left = 0.0, []
        for _ in range(ticks):
            began = time.perf_counter()
            colony.step()
            seconds += time.perf_counter() - began
            is_left.append(bool(colony.sugar.data[CELLS // 2 :].any()))
        rates.append(ticks / seconds)
        gone.append(sum(is_left) + 1)
    print(json.dumps({"ticks_per_second": max(rates), "gone": gone}))
