"""Measures a release build on Linux, and prints the figures of docs/performance.md.

    python3 benches/measure.py engine | placed | stream | serve | fields | rules
    python3 benches/measure.py crowd | huge | history | stalls | soak
    python3 benches/measure.py compare --baseline FLOCKD

The baseline is another build of flockd, such as the last release. `compare` runs both in turns. `placed`, `stream`,
`serve`, `crowd` and `huge` take a baseline too.
"""

import argparse
import contextlib
import json
import os
import random
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

FLOCKD = os.environ.get("FLOCKD_BIN", str(Path(__file__).resolve().parent.parent / "target/release/flockd"))
KEY = "benchmark"
FADING = Path(__file__).with_name("fading.toml")


def run(*command: object) -> dict:
    """A command's JSON."""
    return json.loads(subprocess.check_output([str(part) for part in command]))


def peak_bytes(*command: object) -> int:
    """A command's peak memory. It is read while the command runs, since `ru_maxrss` starts at this script's own."""
    peak = 0
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL) as process:
        while found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            peak = int(found[1]) * 1024
            time.sleep(0.001)
    assert process.returncode == 0
    return peak


def race(tries: int, **commands: list) -> dict[str, dict]:
    """The best run of each command. They take turns, so that a noisy minute hits all alike."""
    runs = [{name: run(*command) for name, command in commands.items()} for _ in range(tries)]
    return {name: max((it[name] for it in runs), key=lambda it: it["updates_per_second"]) for name in commands}


def engine(_: argparse.Namespace) -> None:
    def bench(boids: int, *more: object, threads: int = 1) -> list:
        return [FLOCKD, "bench", "--json", "--boids", boids, "--threads", threads, *more]

    for boids in (10_000, 100_000, 1_000_000):
        commands = {"one thread": bench(boids), "two threads": bench(boids, threads=2)}
        if boids < 1_000_000:
            commands["meadow"] = bench(boids * 401 // 400, "meadow")
        results = race({10_000: 15, 100_000: 4, 1_000_000: 1}[boids], **commands)
        for name, it in results.items():
            ratio = it["updates_per_second"] / results["one thread"]["updates_per_second"]
            print(
                f"{boids} {name}: {it['updates_per_second'] / 1e6:.1f} M/s, {ratio:.2f} x, "
                f"{it['mean_neighbors']:.1f} neighbors"
            )
    print(f"a million: shares of a tick {results['one thread']['shares']}")
    peak = peak_bytes(*bench(1_000_000, "--warm-up", 5, "--ticks", 5))
    print(f"a million: {peak / 1e6:.0f} bytes a boid at the peak")
    for boids in (10_000, 100_000):
        side = round(60 * boids**0.5)
        lone = ["world.edges=bounce", f"world.width={3 * side}", f"world.height={3 * side}", "food=[]", "obstacles=[]"]
        lone += [f"species.prey.start_radius={side // 2}", "species.predator.count=1", "species.predator.max_speed=0"]
        lone += ["species.predator.boids=[{x=1,y=1}]", "species.predator.behaviors.pursue.in_sight=false"]
        lone += ["species.predator.rules.hunt.when=distance(prey) > 0"]
        it = race(3, it=bench(boids, "meadow", *(f"--set={change}" for change in lone)))["it"]
        print(f"{boids} with one far predator: {it['ticks_per_second']:.0f} ticks/s")


def compare(args: argparse.Namespace) -> None:
    """This build's speed and peak memory on one thread, as shares of the baseline's."""
    worlds = [[name, "--boids", 50_000, "--warm-up", 50, "--ticks", 40] for name in ("benchmark", "meadow", "mill")]
    worlds += [[name, "--ticks", 5_000] for name in ("worksheet", "hawks", "wolves", "ecosystem", "designers")]
    worlds += [[name, "--ticks", 300] for name in ("murmuration", "starlings", "doorway")]
    worlds += [[Path(__file__).with_name("living.toml"), "--warm-up", 20, "--ticks", 20]]
    worlds += [["million", "--warm-up", 2, "--ticks", 5]]
    with tempfile.TemporaryDirectory() as folder:
        # How much of a program is resident depends on how it came into the page cache, so both are copied alike.
        programs = [shutil.copy(it, Path(folder, str(nth))) for nth, it in enumerate([FLOCKD, args.baseline])]
        for world in worlds:
            ours, theirs = ([program, "bench", "--json", "--threads", 1, *world] for program in programs)
            rates = [it["updates_per_second"] for it in race(9, ours=ours, theirs=theirs).values()]
            speed, memory = rates[0] / rates[1], peak_bytes(*ours) / peak_bytes(*theirs)
            print(f"{Path(world[0]).stem}: {speed:.3f} of the speed, {memory:.3f} of the memory", flush=True)


def placed(args: argparse.Namespace) -> None:
    """Reads a file with as many placed boids as are allowed, and changes one value of it."""
    boids = ",".join(f"{{x={at % 9},y={at % 7}}}" for at in range(10_000))
    text = "world = {width = 9, height = 9}\n" + "".join(
        f"species.s{at} = {{max_speed = 1, boids = [{boids}]}}\n" for at in range(32)
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "placed.toml")
        file.write_text(text)
        for program in filter(None, [FLOCKD, args.baseline]):
            for changes in [], ["--set", "species.s0.sight=2"]:
                with subprocess.Popen([program, "check", file, *changes], stdout=subprocess.DEVNULL) as process:
                    _, status, usage = os.wait4(process.pid, 0)
                assert status == 0
                print(
                    f"{program} check {' '.join(changes)}: {usage.ru_utime + usage.ru_stime:.2f} s, "
                    f"{usage.ru_maxrss * 1024e-6:.0f} MB"
                )


class Server:
    def __init__(self, process: subprocess.Popen, data: Path) -> None:
        self.process, self.pid, self.data = process, process.pid, data
        self.url = next(found[0] for line in process.stdout if (found := re.search(r"http://\S+", line)))

    def call(self, path: str, body: dict | None = None, method: str | None = None, key: str = KEY) -> bytes:
        """A path with a slash in front is under the API, and any other under the room `main`."""
        data = None if body is None else json.dumps(body).encode()
        url = f"{self.url}api/v1{path}" if path.startswith("/") else f"{self.url}api/v1/rooms/main/{path}"
        return urllib.request.urlopen(
            urllib.request.Request(url, data, {"Authorization": f"Bearer {key}"}, method=method)
        ).read()

    def tick_rate(self, room: str, seconds: float = 4) -> float:
        def tick() -> tuple[int, float]:
            return json.loads(self.call(f"/rooms/{room}"))["tick"], time.monotonic()

        first, began = tick()
        time.sleep(seconds)
        last, ended = tick()
        return (last - first) / (ended - began)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().split()
        return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, kind: str = "VmHWM") -> int:
        return round(int(re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) * 1024 / 1e6)

    def metric(self, name: str) -> int:
        request = urllib.request.Request(f"{self.url}metrics", headers={"Authorization": f"Bearer {KEY}"})
        return int(re.search(rf"^flockd_{name} (\d+)", urllib.request.urlopen(request).read().decode(), re.M)[1])

    def host_crowd(self, label: str, viewers: int, *more: object, seconds: int = 15, url: str = "") -> None:
        """Prints a crowd's report, with the server's own cost over the middle of it."""
        command = [
            FLOCKD,
            "crowd",
            url or self.url,
            "--real",
            "--json",
            "--viewers",
            viewers,
            "--seconds",
            seconds,
            *more,
        ]
        with subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE) as crowd:
            while crowd.poll() is None and self.metric("viewers") <= viewers:
                time.sleep(0.25)
            began, cpu, frames, memory = time.monotonic(), self.cpu_seconds(), self.metric("sent_frames_total"), []
            for _ in range(4):
                time.sleep(seconds / 5)
                memory.append(self.megabytes("VmRSS"))
            cpu, frames, elapsed = (
                self.cpu_seconds() - cpu,
                self.metric("sent_frames_total") - frames,
                time.monotonic() - began,
            )
            report = crowd.stdout.read().decode().strip()
        print(
            f"{label}: {cpu / elapsed:.1%} of a core, {cpu / frames * 1e6:.1f} us a frame, "
            f"MB {memory}, peak {self.megabytes()}"
        )
        print(f"  {report}", flush=True)


@contextlib.contextmanager
def serve(*arguments: str, program: str = FLOCKD, data: Path | None = None) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = data or temporary
        command = [program, "serve", *arguments, "--port", "0", "--seed", "1", "--key", KEY]
        command += [] if "--no-save" in arguments else ["--data", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Server(process, Path(folder))
            finally:
                process.terminate()


def servers(args: argparse.Namespace, *arguments: str) -> Iterator[Server]:
    """A server of this build, and then one of the baseline."""
    for program in filter(None, [FLOCKD, args.baseline]):
        print(f"{program}:", flush=True)
        with serve(*arguments, program=program) as server:
            yield server


def stream(args: argparse.Namespace) -> None:
    for scenario in ("benchmark", "meadow", "wolves"):
        for server in servers(args, scenario, "--paused"):
            server.call("step", {"ticks": 400})
            server.call("resume", {})
            lines = subprocess.check_output([FLOCKD, "watch", server.url, "--frames", "100"], text=True).splitlines()
            print(f"{scenario}: from {lines[0].split(':')[0]} to {lines[-1]}")


def serving(args: argparse.Namespace) -> None:
    for server in servers(args, "meadow"):
        server.host_crowd("meadow, 2 viewers", 2, seconds=10)
    for server in servers(args, "meadow", "--public-url", "http://class.test"):
        server.host_crowd("meadow, a class of 200", 200, "--act", 10)


def fields(_: argparse.Namespace) -> None:
    with serve("ants", "--public-url", "http://class.test") as server:
        server.host_crowd("ants, a class of 200", 200)
    for scenario in "shade", "wind", "portrait", "slime":
        with serve(scenario) as server:
            server.host_crowd(f"{scenario}, 30 viewers", 30, "--view", 2_000, seconds=10)
    with serve("slime") as server:
        server.host_crowd("slime at 1 Mbit/s", 1, "--view", 2_000, seconds=20, url=throttled(server.url, 1e6))
    peaks = [
        peak_bytes(FLOCKD, "bench", FADING, "--threads=1", f"--set=world.width={side}", f"--set=world.height={side}")
        for side in (10, 1_000, 2_000)
    ]
    print(f"bytes a cell, of 1 and 4 million: {(peaks[1] - peaks[0]) / 1e6:.1f}, {(peaks[2] - peaks[0]) / 4e6:.1f}")


def costliest_entries() -> None:
    """What the costliest accepted entry of each kind takes of a tick, in a class of 40 that crowds at the food."""
    kinds = {
        "arithmetic": "sin(N * x) * exp(y / N) > N",
        "sums nearby": "sum(prey, 20.N, other.speed) < 0",
        "long sums nearby": "sum(prey, 25, sin(N * other.distance) * exp(other.speed / N)) > 1e6",
        "sums over the world": "sum(prey, 600.N, other.speed) < 0",
        "long sums over the world": "sum(prey, 600, sin(N * other.distance)) > 1e6",
    }

    def entry(kind: str, count: int) -> dict:
        terms = [kind.replace("N", str(nth + 2)) for nth in range(count)]
        tests = [{"when": " or ".join(terms[at : at + 8]), "do": []} for at in range(0, count, 8)]
        return {"rules": [*tests, {"do": ["arrive"]}]}

    def seconds_a_tick(entry: dict, folder: str) -> float:
        file = Path(folder, "entry.json")
        file.write_text(json.dumps(entry))
        command = [FLOCKD, "tournament", "worksheet_cup", *[file] * 40, "--seeds=2", "--ticks=1000", "--threads=1"]
        began = time.perf_counter()
        subprocess.run([*command, "--set=species.predator.count=0"], capture_output=True, check=True)
        return (time.perf_counter() - began) / 2_000

    with serve("worksheet_cup", "--paused") as server, tempfile.TemporaryDirectory() as folder:
        plain = seconds_a_tick(entry("", 0), folder)
        for name, kind in kinds.items():
            count = 0
            while not json.loads(server.call("entries/check", entry(kind, count + 1)))["errors"]:
                count += 1
            share = (seconds_a_tick(entry(kind, count), folder) - plain) / 40 * 60
            print(f"the costliest entry of {name} has {count} terms, and takes {share:.2%} of a tick", flush=True)


def rules(_: argparse.Namespace) -> None:
    costliest_entries()
    with serve("worksheet_cup", "--public-url", "http://class.test", "--set", "species.prey.count=1020") as server:
        server.host_crowd("as many boids under the species' rules", 200)
    with serve("worksheet_cup", "--public-url", "http://class.test") as server:
        server.host_crowd("200 players with eight rules each", 200, "--play")
        entries = json.loads(server.call("entries"))["entries"]
        print(
            f"  {len({str(it['rules']) for it in entries})} different entries, {server.tick_rate('main'):.1f} ticks/s"
        )
    tide = 'formulas={"species.predator.max_speed"="3 + sin(tick) / 5"}'
    with serve("worksheet_cup", "--public-url", "http://class.test", "--set", tide) as server:
        server.host_crowd("the same, with a formula that changes in every tick", 200, "--play")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "entries.json")
        file.write_text(json.dumps({"entries": entries[:30]}))
        with timed("a tournament of 30 of those over 100 seeds, on two threads"):
            command = [FLOCKD, "tournament", "worksheet_cup", file, "--seeds=100", "--threads=2"]
            subprocess.run(command, capture_output=True, check=True)
    with serve("worksheet_cup") as server, contextlib.ExitStack() as phones:
        for entry in entries[:30]:
            token = json.loads(server.call("join", {}, key=""))["token"]
            room = json.loads(server.call("practice", {"rules": entry["rules"]}, key=token))["name"]
            command = [FLOCKD, "watch", f"{server.url}?room={room}", "--frames=400"]
            phones.enter_context(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        time.sleep(2)
        cpu, rate = server.cpu_seconds(), server.tick_rate(room, 10)
        share = (server.cpu_seconds() - cpu) / 10
        print(f"30 practice rooms: {share:.1%} of a core, {rate:.1f} ticks/s, peak {server.megabytes()} MB")


def crowd(args: argparse.Namespace) -> None:
    for server in servers(args, "worksheet"):
        server.host_crowd("worksheet, 1,000", 1000, "--churn", 20, "--slow", 5, "--storm")
    for server in servers(args, "worksheet"):
        server.host_crowd("worksheet, 5,000", 5000)


def throttled(url: str, bits_per_second: float) -> str:
    """The address of a proxy that lets each connection to a local server carry this much."""
    listener, port = socket.create_server(("127.0.0.1", 0)), int(url.rstrip("/").rsplit(":", 1)[1])

    def carry(source: socket.socket, sink: socket.socket) -> None:
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.suppress(OSError):
            while chunk := source.recv(4096):
                time.sleep(len(chunk) * 8 / bits_per_second)
                sink.sendall(chunk)
            sink.shutdown(socket.SHUT_WR)

    def accept() -> None:
        while True:
            ends = (listener.accept()[0], socket.create_connection(("127.0.0.1", port)))
            for pair in (ends, ends[::-1]):
                threading.Thread(target=carry, args=pair, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}/"


def huge(args: argparse.Namespace) -> None:
    for server in servers(args, "million"):
        server.host_crowd("million, 1 seeing all", 1, "--view", 60_000, seconds=10)
        server.host_crowd("million, 1 at 2 Mbit/s", 1, "--view", 60_000, seconds=20, url=throttled(server.url, 2e6))
        server.host_crowd("million, 100 seeing all", 100, "--view", 60_000, seconds=10)
        server.host_crowd("million, 100 each zoomed in elsewhere", 100, "--view", 1_000, seconds=10)


def history(_: argparse.Namespace) -> None:
    with serve("meadow", "--paused") as server:
        server.call("step", {"ticks": 216_000})
        size, times = len(server.call("recording")), []
        # Just before a checkpoint is the farthest from one.
        for tick in random.Random(1).sample(range(1_799, 216_000, 1_800), 20):
            began = time.monotonic()
            server.call("rewind", {"tick": tick, "run": 1})
            times.append(time.monotonic() - began)
        stored = sum(file.stat().st_size for file in server.data.iterdir())
        print(
            f"an hour of meadow: rewinds take {min(times):.3f} to {max(times):.3f} s; "
            f"recording {size} bytes; folder {stored}"
        )


@contextlib.contextmanager
def timed(label: str) -> Iterator[None]:
    began = time.monotonic()
    yield
    print(f"  {label}: {time.monotonic() - began:.2f} s", flush=True)


def stalls(_: argparse.Namespace) -> None:
    """Times what the host does to a room whose tick would take minutes, and the rooms beside it."""
    far_sight = {"type": "set", "path": "species.birds.sight", "value": 20_000}
    heap = {"type": "spawn", "species": "birds", "x": 9, "y": 9, "count": 100_000}

    def stall(server: Server, command: dict) -> None:
        server.call("resume", {})
        time.sleep(3)
        server.call("commands", {"commands": [command]})
        time.sleep(1)

    for command in far_sight, heap:
        print(f"million, after {command}:")
        with serve("million") as server:
            stall(server, command)
            with timed("the list"):
                server.call("/rooms")
            with timed("pause"):
                server.call("pause", {})
            server.call("resume", {})
            record = json.loads(server.call("timeline"))["events"][-1]["record"]
            with timed("rewind to before it"):
                server.call("rewind", {"before": record})
            stall(server, command)
            with timed("set sight"):
                server.call("commands", {"commands": [{**far_sight, "value": 40}]})
            stall(server, command)
            with timed("undo all changes"):
                server.call("reset", {"restore": True})
            stall(server, command)
            server.process.kill()
            server.process.wait()
            with contextlib.ExitStack() as stack:
                with timed("start after a kill"):
                    server = stack.enter_context(serve("million", data=server.data))
                time.sleep(1)
                with timed("Ctrl-C"):
                    server.process.terminate()
                    server.process.wait()
                server = stack.enter_context(serve("million", data=server.data))
                for boids in (1_000, 1_100, 10_000, 100_000) if command is far_sight else ():
                    scenario = json.loads(server.call("scenario"))
                    scenario["species"]["birds"] |= {"count": boids, "sight": 40}
                    scenario["world"] |= dict.fromkeys(("width", "height"), 20 * boids**0.5)
                    server.call("/rooms", {"name": "light", "scenario": scenario})
                    print(f"  a room of {boids} beside it: {server.tick_rate('light'):.1f} ticks/s", flush=True)
                    server.call("/rooms/light", method="DELETE")
                with timed("remove"):
                    server.call("/rooms/main", method="DELETE")


def soak(args: argparse.Namespace) -> None:
    with serve("worksheet", "--public-url", "http://class.test") as server:
        server.host_crowd("soak", args.viewers, "--churn", 20, "--slow", 5, "--act", 60, seconds=1_200)


if __name__ == "__main__":
    parts = {"engine": engine, "placed": placed, "stream": stream, "serve": serving, "crowd": crowd, "huge": huge}
    parts |= {"history": history, "stalls": stalls, "soak": soak, "fields": fields, "rules": rules, "compare": compare}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", choices=parts)
    parser.add_argument("--baseline", metavar="FLOCKD")
    parser.add_argument("--viewers", type=int, default=200, help="for the soak")
    arguments = parser.parse_args()
    if arguments.part == "compare" and not arguments.baseline:
        parser.error("compare needs --baseline")
    parts[arguments.part](arguments)
