"""Uses a server through the package `generated`, which openapi-python-client made from its document."""

import importlib
import inspect
import json
import sys
from pathlib import Path

import httpx
from generated import AuthenticatedClient, models
from generated.api.changing import load, patch_species, send_commands, set_policy, step
from generated.api.history import get_recording
from generated.api.reading import get_scenario, get_state
from generated.api.rooms import create_room, get_room
from generated.api.server import list_scenarios
from generated.api.streaming import poll

url, key = sys.argv[1:]
client = AuthenticatedClient(url, token=key, raise_on_unexpected_status=True, httpx_args={"trust_env": False})
plain = httpx.Client(base_url=url, trust_env=False)


def done(response):
    assert response.status_code < 300, response.content
    return response.parsed


# A merge patch says only what it was given.
done(set_policy.sync_detailed("main", client=client, body=models.Policy(closed=True)))
done(set_policy.sync_detailed("main", client=client, body=models.Policy(frozen=True)))
policy = get_room.sync("main", client=client).policy
assert policy.closed and policy.frozen, policy

# A body that the server needs cannot be left out, and one that it does not need can.
assert inspect.signature(create_room.sync).parameters["body"].default is inspect.Parameter.empty
assert done(step.sync_detailed("main", client=client)).tick == 1

# Every built-in scenario is read, and means the same when it is sent back.
for entry in list_scenarios.sync(client=client):
    if entry.name == "million":
        continue
    done(load.sync_detailed("main", client=client, body=entry.name))
    written = plain.get("api/v1/rooms/main/scenario").json()
    scenario = done(get_scenario.sync_detailed("main", client=client))
    assert scenario.to_dict() == written, entry.name
    done(load.sync_detailed("main", client=client, body=scenario))

done(create_room.sync_detailed(client=client, body=models.NewRoom(name="other", paused=True)))
before = len(get_state.sync("other", client=client).boids)
commands = [{"type": "spawn", "species": "prey", "count": 3}, {"type": "patch", "patch": {"description": "Mine"}}]
commands += [{"type": "set", "path": "fields.scent", "value": {"cell": 50}}]
done(send_commands.sync_detailed("other", client=client, body=models.Batch.from_dict({"commands": commands})))
patch = models.PatchSpeciesBody.from_dict({"max_speed": 5})
done(patch_species.sync_detailed("other", "prey", client=client, body=patch))
assert len(get_state.sync("other", client=client).boids) == before + 3
assert get_room.sync("other", client=client).description == "Mine"
assert get_room.sync("nowhere", client=client).code == "not_found"

recording = done(get_recording.sync_detailed("other", client=client)).payload.read()
assert recording == plain.get("api/v1/rooms/other/recording").content
messages = done(poll.sync_detailed("other", client=client, view=json.dumps({"controls_only": True}))).payload.read()
assert b'"hello"' in messages

as_host = {"Authorization": f"Bearer {key}"}
design = {
    "room": "other",
    "vary": [{"path": "species.prey.max_speed", "values": [2, 3]}],
    "seeds": 1,
    "ticks": 1,
    "predict": True,
}
experiment = plain.post("api/v1/experiments", json=design, headers=as_host).json()["id"]
game = [{"type": "set", "path": "play", "value": {"species": "prey", "rules": True}}]
game += [{"type": "play", "player": 9, "rules": [{"when": "speed > 1", "do": []}]}]
plain.post("api/v1/rooms/other/commands", json={"commands": game}, headers=as_host).raise_for_status()
tournament = plain.post("api/v1/rooms/other/tournaments", json={"seeds": 1, "ticks": 1}, headers=as_host).json()["id"]
world = plain.get("api/v1/library", headers=as_host).json()["worlds"][0]["name"]

# Every operation was generated, and the reply of each that only reads is understood.
for path, methods in plain.get("openapi.json").json()["paths"].items():
    for method, operation in methods.items():
        name = f"generated.api.{operation['tags'][0].lower()}.{operation['operationId']}"
        call = importlib.import_module(name).sync_detailed
        if method == "get" and Path(path).name != "stream":
            thing = world if "/library/" in path else "scent" if "/fields/" in path else "prey"
            number = tournament if "/entries" in path else experiment if "/experiments/" in path else 0
            parts = {"{room}": "other", "{name}": thing, "{id}": number}
            arguments = [value for part, value in parts.items() if part in path]
            assert done(call(*arguments, client=client)) is not None, name
print("ok")
