"""Times Mesa's own wolf and sheep example. Arguments: cells a side, sheep, wolves, steps. Prints a line of JSON."""

import json
import sys
import time

from mesa.examples.advanced.wolf_sheep.model import WolfSheep
from mesa.experimental.devs import ABMSimulator

if __name__ == "__main__":
    side, sheep, wolves, steps = map(int, sys.argv[1:])
    simulator = ABMSimulator()
    model = WolfSheep(width=side, height=side, initial_sheep=sheep, initial_wolves=wolves, seed=1, simulator=simulator)
    # The example counts every cell of grass at each step, which is measuring and not modeling.
    del model.datacollector.model_reporters["Grass"]
    began = time.perf_counter()
    simulator.run_for(steps)
    seconds = time.perf_counter() - began
    counts = model.datacollector.model_vars
    means = {name.lower(): sum(counts[name]) / len(counts[name]) for name in ("Sheep", "Wolves")}
    print(json.dumps({"updates_per_second": sum(means.values()) * steps / seconds, **means}))
