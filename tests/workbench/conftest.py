import json
import time
import urllib.error
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
from PIL import Image

import shapegas
from shapegas import synthetic

TIPS = [n for n, label in enumerate(synthetic.hands(1)[0].labels) if label.endswith("tip")]


@pytest.fixture
def tips(tmp_path, monkeypatch):
    """The true fingertips of eight hands, whose photos are in `photos`."""
    monkeypatch.chdir(tmp_path)
    Path("photos").mkdir()
    hands = {f"hand{n}": hand for n, hand in enumerate(synthetic.hands(8, size=300))}
    for number, (name, hand) in enumerate(hands.items()):
        Image.fromarray(synthetic.photograph(hand, number)).save(f"photos/{name}.png")
    rows = [f"{name},{hand.group}" for name, hand in hands.items()]
    Path("groups.csv").write_text("\n".join(["specimen,group", *rows]), encoding="utf-8")
    return {name: hand.landmarks[TIPS] for name, hand in hands.items()}


@pytest.fixture
def serve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:

        def start(path, out=None):
            workbench = stack.enter_context(shapegas.open_workbench(path, out, browser=False))
            return Client(workbench.address, workbench)

        start.at = Client
        yield start


class Client:
    """What the page says to the server."""

    def __init__(self, address, workbench=None):
        self.address, self.workbench = address, workbench

    def send(self, path, content=None, **headers):
        data = content if isinstance(content, bytes | None) else json.dumps(content).encode()
        headers = {"Content-Type": "application/json"} | headers
        request = urllib.request.Request(urllib.parse.urljoin(self.address, path), data, headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as got:
                return got.status, got.read()
        except urllib.error.HTTPError as error:
            return error.code, error.read()

    def do(self, action, specimen=None, **details):
        status, body = self.send("edit", {"action": action, "specimen": specimen, **details})
        return json.loads(body)["error"] if status == 409 else status

    def view(self, name=None):
        return json.loads(self.send("view", {"open": name})[1])

    def settled(self, name=None):
        for _ in range(2400):
            if not (view := self.view(name))["progress"] and not self.view(name)["progress"]:
                return self.view(name)
            time.sleep(0.05)
        raise TimeoutError(view["progress"])

    def update(self, **asked):
        assert self.send("update", asked) == (204, b"")
        view = self.settled()
        assert not view["remarks"] and not view["outdated"]

    def points(self, name):
        """The place and the state of each, by key."""
        return {key: (at, state) for key, _, at, state in self.settled(name)["open"]["points"]}

    def name(self, specimen, points):
        for number, point in enumerate(points.tolist()):
            assert self.do("add", specimen, label=f"tip{number}", place=point) == 204
