"""Requests to a room, which are sent again until they are answered, and apply only once."""

import json
import time
import uuid
from typing import Any
from urllib.parse import quote

import urllib3

from . import _engine
from ._engine import Error

# Seconds for which a request is tried, which outlasts a restart or a takeover in a cluster.
PATIENCE = 25.0
# A server that shows within so many seconds that it is alive gets as long again for a slow answer, a few times.
PULSE = 2.0
EXTENSIONS = 3
PASSING_STATUSES = (502, 503, 504)
# How often a request that came too soon is sent again.
TOO_SOON = 20
KEY_FIX = "Give what `flockd host --print-key` prints."


class Refusal(Error):
    """An error of the server's."""

    code = ""


class Connection:
    """To one room, as the holder of a key or a participant's token, or with none as a guest."""

    def __init__(self, server: str, room: str, secret: str | None) -> None:
        if secret is not None and not (secret.isascii() and secret.isprintable()):
            raise Error(f"key: it has letters that no key has. {KEY_FIX}")
        self._server = server
        self._room = room
        self._secret = secret
        self._pool = urllib3.PoolManager(retries=False)

    def as_holder_of(self, secret: str | None) -> "Connection":
        """Another to the same room."""
        return Connection(self._server, self._room, secret)

    @property
    def has_key(self) -> bool:
        """Whether it was given a key or a token."""
        return self._secret is not None

    def page(self, *, with_key: bool) -> str:
        """The address of the room's page."""
        room = "" if self._room == "main" else f"?room={quote(self._room, safe='')}"
        return self._server + room + (f"#key={quote(self._secret, safe='')}" if with_key and self._secret else "")

    def greet(self) -> None:
        """Fails at once if the server, the room or the key is wrong."""
        try:
            # A server takes a wrong key for none, so this asks for something that only the host gets.
            self._request("GET", self._route("" if self._secret is None else "participants"), None, retries=False)
        except Refusal as refusal:
            if refusal.code == "host_only":
                raise Error(f"key: it is not that of {self._server}. {KEY_FIX}") from None
            raise

    def fetch(self, method: str, route: str, body: str | None = None) -> bytes:
        """The answer to a request at one of the room's routes."""
        return self._request(method, self._route(route), body)

    def ask(self, method: str, route: str, body: str | None = None) -> Any:
        """The same, read as JSON."""
        return json.loads(self.fetch(method, route, body))

    def send(self, commands: str) -> Any:
        """Applies a JSON list of commands as one change."""
        return self.ask("POST", "commands", f'{{"commands": {commands}}}')

    def world(self) -> _engine.World:
        """The room's world, exactly as it now is."""
        return _engine.World.read(self.fetch("GET", "checkpoint"), 0)

    def quit(self) -> None:
        """Stops the server, unless its page has done so."""
        try:
            self._request("POST", "server/quit", None, retries=False)
        except ConnectionError:
            return

    def close(self) -> None:
        """Hangs up."""
        for key in self._pool.pools.keys():  # noqa: SIM118 - it cannot be iterated
            self._pool.pools[key].close()
        self._pool.clear()

    def _route(self, route: str) -> str:
        return f"rooms/{quote(self._room, safe='')}/{route}".rstrip("/")

    def _request(self, method: str, route: str, body: str | None, retries: bool = True) -> bytes:
        headers = {} if method == "GET" else {"Idempotency-Key": uuid.uuid4().hex}
        if self._secret is not None:
            headers["Authorization"] = f"Bearer {self._secret}"
        for _ in range(TOO_SOON):
            try:
                reply = self._insist(method, f"api/v1/{route}", body, headers, retries)
            except urllib3.exceptions.HTTPError as why:
                raise ConnectionError(f"No answer from {self._server}. Is flockd running there?") from why
            if reply.status < 300:
                return reply.data
            if reply.headers.get("Content-Type") != "application/problem+json":
                raise ConnectionError(f"{self._server} answered with status {reply.status}, as flockd does not.")
            problem = reply.json()
            if problem["code"] != "rate":
                break
            time.sleep(min(problem.get("retry_after", 1), 1))
        refusal = Refusal(problem["detail"])
        refusal.code = problem["code"]
        raise refusal

    def _insist(
        self, method: str, path: str, body: str | None, headers: dict[str, str], retries: bool
    ) -> urllib3.BaseHTTPResponse:
        """Sends a request until it is answered, or the server has stayed away or silent for too long."""
        began, patience, pause = time.monotonic(), PATIENCE, 0.1
        while True:
            left = max(began + patience - time.monotonic(), PULSE)
            is_last = not retries or left <= PULSE
            try:
                reply = self._pool.request(
                    method, self._server + path, body=body, headers=headers, timeout=left, redirect=False
                )
                if is_last or reply.status not in PASSING_STATUSES:
                    return reply
            except urllib3.exceptions.ReadTimeoutError:
                if not retries or patience >= PATIENCE * 2**EXTENSIONS:
                    raise
                self._pool.request("GET", f"{self._server}healthz", timeout=PULSE, redirect=False)
                patience *= 2
            except urllib3.exceptions.HTTPError:
                if is_last:
                    raise
            time.sleep(pause)
            pause = min(pause * 2, PULSE)
