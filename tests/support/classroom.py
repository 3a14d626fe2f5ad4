"""Pupils of the class's page, on loopback: one that speaks HTTP, and one with a real browser at a phone's size."""

import json
import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import count
from urllib.parse import urlsplit

import numpy as np
from scipy import signal

from support.logs import phyphox
from support.processes import wait_for

LOOPBACK = "127.0.0.1"
TOWER_HZ = 3.4
TOWER_DAMPING = 0.03
_numbers = count(1)


@dataclass
class Reply:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()


class Pupil:
    """Keeps its cookie as a browser does. Paths are under the class's address, unless they begin with a slash."""

    def __init__(self, address):
        self.address = urlsplit(address)
        assert self.address.hostname == LOOPBACK
        self.cookie = ""
        self.nickname = ""

    def connect(self):
        return HTTPConnection(LOOPBACK, self.address.port, timeout=90)

    def send(self, method, path, body=None, headers=None, connection=None):
        connection = connection or self.connect()
        whole = path if path.startswith("/") else self.address.path + path
        connection.request(method, whole, body, {"Cookie": self.cookie, "Connection": "close", **(headers or {})})
        return connection

    def request(self, method, path, body=None, headers=None):
        with self.send(method, path, body, headers).getresponse() as response:
            reply = Reply(response.status, {k.lower(): v for k, v in response.getheaders()}, response.read())
        self.cookie = reply.headers.get("set-cookie", self.cookie).partition(";")[0]
        return reply

    def get(self, path):
        return self.request("GET", path)

    def post(self, path, **form):
        return self.request("POST", path, json.dumps(form))

    def join(self, nickname=None):
        self.nickname = nickname or f"Pupil {next(_numbers)}"
        reply = self.post("join", nickname=self.nickname)
        assert reply.status == 200, reply.text
        return self

    def events(self):
        """Each event as its kind and its data, for as long as the stream lasts."""
        with self.send("GET", "events").getresponse() as response:
            assert response.status == 200
            for line in response:
                if line.startswith(b"event: "):
                    yield line[7:].strip().decode(), json.loads(response.readline()[6:])

    def view(self, until=lambda view: True):
        """The first view of its own that is as wanted."""
        return next(data for kind, data in self.events() if kind == "view" and until(data))

    def predict(self, prediction):
        return self.post(
            "predict", number=self.view(lambda view: view["poll"])["poll"]["number"], prediction=prediction
        )

    def measure(self, group, **files):
        """Send logs, and give the view in which they have been dealt with."""
        for level, data in files.items():
            assert self.request("PUT", f"files/{level}", data).status == 200
        assert self.post("measure", group=group).status == 200
        return self.view(lambda view: view["desk"]["stage"] == "idle")


def pushed_tower(frequency_hz=TOWER_HZ, rate_hz=100):
    """One storey under uneven pushes, by scipy: times, the table's and the roof's m/s², and the sway in m."""
    time_s = np.arange(14 * rate_hz) / rate_hz
    band = signal.butter(4, [1.5, 6], "bandpass", fs=rate_hz, output="sos")
    pushes = signal.sosfiltfilt(band, np.random.default_rng(3).standard_normal(len(time_s)))
    table = 4 * pushes * np.interp(time_s, [2, 3, 6, 7], [0, 1, 1, 0])
    omega = 2 * np.pi * frequency_hz
    spring = [1, 2 * TOWER_DAMPING * omega, omega**2]
    roof, sway = (signal.lsim((top, spring), table, time_s)[1] for top in (spring[1:], [-1]))
    return time_s, table, roof, sway


def phone_logs(frequency_hz=TOWER_HZ):
    """`pushed_tower` as two phyphox exports, by level."""
    time_s, table, roof, _ = pushed_tower(frequency_hz)
    logs = {"table": phyphox(time_s, table), "roof": phyphox(time_s, roof, seed=1)}
    return {level: log if isinstance(log, bytes) else log.encode() for level, log in logs.items()}


def has_browser():
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


@contextmanager
def phone(downloads, width=390, height=844):
    """Chromium with a phone's screen and touch."""
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    flags += ["--disable-component-update", "--disable-sync", "--no-proxy-server"]
    flags += [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"]  # the page must need no internet
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += ["--no-sandbox"]
    for flag in flags:
        options.add_argument(flag)
    screen = {"width": width, "height": height, "pixelRatio": 2, "touch": True}
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": screen})
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield Phone(driver)


class Phone:
    """Works the page by what is on show."""

    def __init__(self, driver):
        self.driver = driver

    def find(self, name):
        return self.driver.find_element("id", name)

    def reads(self):
        return self.driver.find_element("tag name", "body").text

    def waits_for(self, words):
        wait_for(lambda: words in self.reads())

    def press(self, words):
        buttons = self.driver.find_elements("css selector", "main button, a.button")
        button = next(each for each in buttons if each.text == words)
        self.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", button)
        button.click()

    def go(self, job):
        self.driver.find_element("css selector", f"[data-job={job}]").click()

    def tap(self, name, x, y):
        """Touch an element at fractions of its width and height."""
        box = self.driver.execute_script("return arguments[0].getBoundingClientRect()", self.find(name))
        point = {"x": box["x"] + x * box["width"], "y": box["y"] + y * box["height"]}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def picture(self, name):
        return self.driver.execute_script("return arguments[0].toDataURL()", self.find(name))

    def look(self, name):
        """Check that the page fits the screen. With SHAKETABLE_SCREENSHOTS, keep a picture in that folder."""
        assert self.driver.execute_script("return document.documentElement.scrollWidth <= screen.width")
        if folder := os.environ.get("SHAKETABLE_SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}.png")

    def errors(self):
        """Those of scripts, and what the page's policy blocked. A refused request is none."""
        return [each["message"] for each in self.driver.get_log("browser") if each["source"] != "network"]
