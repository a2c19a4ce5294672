"""The few calls of a Playwright tab that the main review test makes, for an ordinary Firefox.

Playwright needs its own build of Firefox, and Debian has no geckodriver. So this speaks Marionette, the
protocol that is built into every Firefox: JSON, each message after its length.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

PATIENCE_S = 180
KEYS = {"Control": "\ue009", "Shift": "\ue008", "Enter": "\ue006", "Escape": "\ue00c", "Delete": "\ue017"}
KEYS |= {"ArrowLeft": "\ue012", "ArrowRight": "\ue014"}
OFFLINE = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}


def wait_for(find):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := find()):
        assert time.monotonic() < deadline, "Firefox did not get there"
        time.sleep(0.05)
    return found


@contextmanager
def started(program, folder):
    profile, downloads = folder / "firefox", folder / "firefox-downloads"
    for made in (profile, downloads):
        made.mkdir()
    preferences = OFFLINE | {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.useDownloadDir": True,
        "browser.download.alwaysOpenPanel": False,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile, "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            port_file = profile / "MarionetteActivePort"
            port = int(wait_for(lambda: port_file.exists() and port_file.read_text()))
            with (
                socket.create_connection(("127.0.0.1", port), PATIENCE_S) as link,
                link.makefile("rwb") as stream,
            ):
                yield Tab(stream, downloads)
        finally:
            process.kill()


class Tab:
    def __init__(self, stream, downloads):
        self.stream, self.downloads = stream, downloads
        self.keyboard = self.mouse = self
        self.receive()
        self.call("NewSession")
        self.call("SetTimeouts", script=1000 * PATIENCE_S)
        self.call("SetWindowRect", width=1366, height=900)

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result

    def goto(self, url):
        self.call("Navigate", url=url)

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}", args=[])["value"]

    def wait_for_selector(self, selector):
        wait_for(lambda: self.evaluate(f"Boolean(document.querySelector({json.dumps(selector)}))"))

    def act(self, device, *actions):
        self.call("PerformActions", actions=[{"type": device, "id": device, "actions": actions}])

    def press(self, chord):
        keys = [KEYS.get(key, key) for key in chord.split("+")]
        downs = ({"type": "keyDown", "value": key} for key in keys)
        self.act("key", *downs, *({"type": "keyUp", "value": key} for key in reversed(keys)))

    def move(self, x, y):
        self.act("pointer", {"type": "pointerMove", "x": x, "y": y})

    def down(self):
        self.act("pointer", {"type": "pointerDown", "button": 0})

    def up(self):
        self.act("pointer", {"type": "pointerUp", "button": 0})

    @contextmanager
    def expect_download(self):
        def finished():
            with suppress(FileNotFoundError):
                return next(
                    (
                        x
                        for x in set(self.downloads.glob("*.json")) - before
                        if x.read_bytes().endswith(b"\n")
                    ),
                    None,
                )

        before, saving = set(self.downloads.iterdir()), SimpleNamespace()
        yield saving
        path = wait_for(finished)
        saving.value = SimpleNamespace(suggested_filename=path.name, path=lambda: path)
