"""Two makes of phone that serve phyphox's remote interface on loopback. They share no code with the client."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from scipy import signal

NAMES = {"x": "accX", "y": "accY", "z": "accZ", "abs": "acc", "t": "acc_time"}


class Tower:
    """One storey on a table that is pushed unevenly, or that is plucked. Time counts from `begin`."""

    def __init__(self, frequency_hz=3.1, damping=0.03, seconds=6.0, seed=1, plucked=False):
        self.frequency_hz = frequency_hz
        self.began_s = np.inf
        self.time_s = time_s = np.arange(0, seconds + 30, 0.001)
        noise = np.random.default_rng(seed).standard_normal(len(time_s))
        pushes = signal.sosfilt(signal.butter(3, (1.5, 9), "band", fs=1000, output="sos"), noise)
        self.table = 1.2 * pushes / pushes.std() * np.sin(np.pi * (time_s / seconds).clip(0, 1)) ** 2 * (not plucked)
        omega = 2 * np.pi * frequency_hz
        springs = [-(omega**2), -2 * damping * omega]
        system = ([[0, 1], springs], [[0], [-1]], [[1, 0], springs], [[0], [0]])
        self.sway, self.roof = signal.lsim(system, self.table, time_s, [0.008 * plucked, 0])[1].T
        self.peak_sway_m = np.abs(self.sway).max()

    def begin(self, after_s=0.0):
        self.began_s = time.monotonic() + after_s

    def feels(self, level):
        return lambda at_s: np.interp(at_s - self.began_s, self.time_s, getattr(self, level), left=0)


class MockPhone:
    """``feels`` gives the acceleration along ``axis`` at times of ``now``."""

    rate_hz = 100.0
    start_delay_s = 0.0
    clock_error = 0.0
    system_clock_s = 1.75e9
    delay_s = 0.0  # from a sample to when it can be asked for

    def __init__(self, feels=np.zeros_like, axis=0, now=time.monotonic):
        self.feels, self.axis, self.now = feels, axis, now
        self.source = "accelerometer"
        self.requests = []
        self.away = False
        self.refuses_to_start = False
        self.session = 1
        self.rows = np.empty((0, 4))
        self.events = []
        self.forced = None  # (status, headers, body) for every answer
        self._cleared = False
        self._stretch = None  # when it began, and the experiment's time then
        self._elapsed_s = 0.0
        self._rng = np.random.default_rng(int(self.rate_hz))
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self._server.handle_error = lambda *client: None  # one that has hung up
        self.address = f"127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.away = True
        self._server.shutdown()
        self._server.server_close()

    def start(self):
        with self._lock:
            if self._stretch is None and not self.refuses_to_start:
                self._stretch = (self.now(), self._elapsed_s)
                self._next_s = self._elapsed_s + self.start_delay_s
                self._event("START")

    def pause(self):
        with self._lock:
            if self._stretch is not None:
                self._measure(0.0)
                self._elapsed_s = self._experiment_s()
                self._event("PAUSE")
                self._stretch = None

    def clear(self):
        with self._lock:
            self.pause()
            self.rows, self.events, self._elapsed_s, self._cleared = self.rows[:0], [], 0.0, True

    def lock(self):
        self.pause()
        self.away = True

    def unlock(self):
        self.away = False

    def _experiment_s(self):
        began_s, then_s = self._stretch
        return then_s + (self.now() - began_s) * (1 + self.clock_error)

    def _event(self, name):
        system_s = round(self.now() + self.system_clock_s, 3)
        self.events.append({"event": name, "experimentTime": self._elapsed_s, "systemTime": system_s})

    def _measure(self, delay_s):
        began_s, then_s = self._stretch
        times_s = np.arange(self._next_s, self._experiment_s() - delay_s, 1 / self.rate_hz)
        if len(times_s):
            self._next_s = times_s[-1] + 1 / self.rate_hz
            axes = [0.12, -0.2, 9.81] + 0.01 * self._rng.standard_normal((len(times_s), 3))
            axes[:, self.axis] += self.feels(began_s + (times_s - then_s) / (1 + self.clock_error))
            self.rows = np.vstack([self.rows, np.column_stack([times_s, axes])])

    def answer(self, path, query):
        with self._lock:
            if path == "/config":
                outputs = [{part: name} for part, name in NAMES.items()]
                return json.dumps({"title": "Beschleunigung", "inputs": [{"source": self.source, "outputs": outputs}]})
            if path == "/time":
                return json.dumps(self.events)
            if path == "/control":
                {"start": self.start, "stop": self.pause, "clear": self.clear}[query["cmd"]]()
                return '{"result": true}'
            if self._stretch is not None:
                self._measure(self.delay_s)
            buffers = ",".join(f'"{name}":{self._buffer(name, asked)}' for name, asked in query.items())
            self._cleared = False
            status = {"session": f"{self.session:x}", "measuring": bool(self._stretch), "timedRun": False}
            return f'{{"buffer":{{{buffers}}},"status":{json.dumps(status | {"countDown": 0})}}}'

    def _buffer(self, name, asked):
        values = self.rows[:, ["acc_time", "accX", "accY", "accZ"].index(name)]
        if asked == "":
            mode, numbers = "single", [*map(self.number, values[-1:])] or [self.no_single_value]
        elif asked == "full" or (self._cleared and self.full_after_clear):
            mode, numbers = "full", [*map(self.number, self.served(name, values))]
        else:
            later = self.rows[:, 0] > float(asked.partition("|")[0])
            mode, numbers = "partial", [*map(self.number, self.served(name, values[later]))]
        return f'{{"size":0,"updateMode":"{mode}","buffer":[{",".join(numbers)}]}}'

    def served(self, name, values):
        return values


class Android(MockPhone):
    rate_hz = 203.0
    start_delay_s = 0.3
    clock_error = 2e-5
    delay_s = 0.04
    full_after_clear = True
    no_single_value = "null"

    def number(self, value):
        digits, exponent = f"{value:.7E}".split("E")
        return f"{digits}E{int(exponent)}"


class IPhone(MockPhone):
    rate_hz = 99.4
    clock_error = -1e-5
    system_clock_s = 1.75e9 + 47.3
    full_after_clear = False
    no_single_value = '"nan"'

    def number(self, value):
        return repr(float(value))

    def served(self, name, values):
        return values[:-1] if name == "accY" and self._stretch else values

    def unlock(self):
        self.session += 1
        super().unlock()


def _handler(phone):
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            if phone.away:
                self.close_connection = True
                return
            phone.requests.append(self.path)
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            status, headers, body = phone.forced or (200, {}, phone.answer(url.path, query).encode())
            with suppress(OSError):
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *words):
            pass

    return Handler


def script(*steps):
    """A ``progress`` that does each of (seconds, action) that long after the recording has begun, and keeps stages."""

    def progress(stage, fraction):
        if not progress.begun and stage.startswith(("Listening", "Shaking", "Pull")):
            progress.begun = True
            for seconds, action in steps:
                timer = threading.Timer(seconds, action)
                timer.daemon = True
                timer.start()
        if stage not in progress.stages[-1:]:
            progress.stages.append(stage)

    progress.begun = False
    progress.stages = []
    return progress
