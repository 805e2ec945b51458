"""Headless Firefox, driven by WebDriver BiDi. The `firefox` fixture is one tab for a module."""

import json
import os
import re
import shutil
import subprocess
import time
from itertools import count
from pathlib import Path

import pytest

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    # No name is looked up, and all but loopback goes to a proxy that therefore has no address.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 1,
    "network.proxy.socks": "nowhere.invalid",
    "network.proxy.socks_port": 1080,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
    "ui.prefersReducedMotion": 1,
}
ENTER, ESCAPE, DOWN = "\ue007", "\ue00c", "\ue015"
PATIENCE = 60  # Seconds.


class Tab:
    """`errors` fills with what scripts raise, and `downloads` is the folder of saved files."""

    def __init__(self, socket, downloads):
        self._socket, self._numbers = socket, count()
        self.errors, self.downloads = [], downloads
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.resize(1280, 800)

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            if reply.get("params", {}).get("type") == "javascript":
                self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def goto(self, target):
        url = target.resolve().as_uri() if isinstance(target, Path) else target
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        """Return the expression's value, by way of JSON."""
        script = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return json.loads(reply["result"]["value"])

    def until(self, condition):
        """Return the value of an expression or a function, once it is true."""
        deadline = time.monotonic() + PATIENCE
        while not (value := condition() if callable(condition) else self.evaluate(condition)):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)
        return value

    def texts(self, selector):
        """Wait for the selector to match, and return the text of each match."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.until(lambda: self.evaluate(f"{found}.map(each => each.innerText)"))

    def centre(self, selector, frame=None):
        """Wait for an element to be shown, in the page or in the `frame` that is selected."""
        return self.until(
            f"""(() => {{
                const frame = document.querySelector({json.dumps(frame or ":not(*)")});
                const root = frame?.contentDocument ?? document;
                const found = root.querySelector({json.dumps(selector)});
                found?.scrollIntoView({{block: "nearest"}});
                const [box, origin] = [found?.getClientRects()[0], frame?.getBoundingClientRect()];
                return box && [
                    (origin?.x ?? 0) + box.x + box.width / 2,
                    (origin?.y ?? 0) + box.y + box.height / 2,
                ];
            }})()"""
        )

    def click(self, selector, frame=None, *, drag=None):
        x, y = self.centre(selector, frame)
        points = [(x, y), *([(x + drag[0], y + drag[1])] if drag else [])]
        first, *moves = ({"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in points)
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, down, *moves, up])

    def type(self, keys):
        self._perform("key", [{"type": t, "value": k} for k in keys for t in ("keyDown", "keyUp")])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self.context, actions=[source])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not FIREFOX:
        pytest.skip("Firefox is not on PATH")
    connect = pytest.importorskip("websockets.sync.client").connect

    home = tmp_path_factory.mktemp("firefox")
    preferences = PREFERENCES | {"browser.download.dir": str(home)}
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (home / "user.js").write_text("".join(lines))
    command = [FIREFOX, "--headless", "--no-remote", "--profile", home]
    command += ["--remote-debugging-port=0", "about:blank"]
    environment = os.environ | {"HOME": str(home), "MOZ_CRASHREPORTER_DISABLE": "1"}
    log = home / "log.txt"
    with log.open("wb") as file:
        process = subprocess.Popen(command, env=environment, stdout=file, stderr=file)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (address := re.search(r"(ws://\S+)\n", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        with connect(f"{address[1]}/session", proxy=None, max_size=None) as socket:
            tab = Tab(socket, home)
            yield tab
            assert tab.errors == []
    finally:
        process.terminate()
        process.wait()
