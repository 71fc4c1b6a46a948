"""The tests run against the installed package, with its own `flockd` command."""

import contextlib
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import urlsplit

import pytest

FLOCKD = Path(sys.executable).with_name("flockd")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test works in a folder of its own, which is also its home."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return tmp_path


@pytest.fixture
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture
def cli():
    """Runs a command line. Gives what it prints, or if it is to fail what it complains of."""

    def run(*words, fails=False):
        done = subprocess.run([FLOCKD, *map(str, words)], capture_output=True, text=True, check=False)
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr if fails else done.stdout

    return run


class Server:
    key = "a-key-for-tests"

    def __init__(self, *words):
        self.process = subprocess.Popen(
            [FLOCKD, "serve", "--port", "0", "--key", self.key, *words], stdout=subprocess.PIPE, text=True
        )
        self.url = next(found[0] for line in self.process.stdout if (found := re.search(r"http://[\d.:]+/", line)))

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def serve():
    with contextlib.ExitStack() as stack:

        def start(*words):
            server = Server(*words)
            stack.callback(server.kill)
            return server

        yield start


class Cable:
    """Passes connections on to a server, and can fail as a network does."""

    def __init__(self, url):
        self.plug_into(url)
        self.replies_to_lose = 0
        self._sockets = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}/"
        threading.Thread(target=self._accept, daemon=True).start()

    def plug_into(self, url):
        self._port = urlsplit(url).port

    def hang_up(self):
        while self._sockets:
            self._end(self._sockets.pop())

    def close(self):
        self._end(self._listener)
        self.hang_up()

    def _end(self, *ends):
        for end in ends:
            with contextlib.suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                try:
                    far = socket.create_connection(("127.0.0.1", self._port))
                except ConnectionError:
                    self._end(near)
                    continue
                self._sockets += [near, far]
                for ends in (near, far, False), (far, near, True):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, sink, is_reply):
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                if is_reply and self.replies_to_lose:
                    self.replies_to_lose -= 1
                    break
                sink.sendall(data)
        self._end(source, sink)


@pytest.fixture
def cable():
    with contextlib.ExitStack() as stack:
        yield lambda url: stack.enter_context(contextlib.closing(Cable(url)))
