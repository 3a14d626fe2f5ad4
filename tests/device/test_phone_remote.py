"""phyphox's requests, answered by mocks on loopback, and a phone's clock."""

import json

import numpy as np
import pytest

from shaketable.core.errors import InputError
from shaketable.device.phones import remote
from shaketable.device.phones.clock import PhoneClock
from shaketable.device.phones.remote import BadAnswer, NoAnswer, PhoneAddress, Remote, TimeEvent
from support.phones import Android, IPhone


@pytest.fixture
def phone():
    with Android() as phone:
        phone.client = Remote(PhoneAddress.parse(phone.address))
        yield phone
        phone.client.close()


def data(t, x, y, z):
    buffers = {name: {"buffer": values} for name, values in {"acc_time": t, "accX": x, "accY": y, "accZ": z}.items()}
    return json.dumps({"buffer": buffers, "status": {"session": "a", "measuring": True}}).encode()


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (" HTTP://127.0.0.1:8080/ ", "127.0.0.1:8080"),
        ("127.0.0.1", "127.0.0.1:80"),
        ("http://[::1]:8080", "[::1]:8080"),
        ("localhost:81", "localhost:81"),
    ],
)
def test_an_address_is_read_as_phyphox_shows_it(typed, plain):
    assert str(PhoneAddress.parse(typed)) == plain


@pytest.mark.parametrize(
    "typed",
    ["", "https://localhost", "localhost:0", "localhost:70000", "a@localhost", "localhost/get", "local host", "127.1"],
)
def test_anything_else_is_no_address(typed):
    with pytest.raises(InputError, match="is not a phone's address"):
        PhoneAddress.parse(typed)


def test_neither_a_redirect_nor_a_proxy_is_followed(phone, monkeypatch):
    with IPhone() as other:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://{other.address}")
        phone.forced = (302, {"Location": f"http://{other.address}/config"}, b"")
        with pytest.raises(BadAnswer):
            Remote(PhoneAddress.parse(phone.address)).find_accelerometer()
    assert phone.requests == ["/config"] and not other.requests


@pytest.mark.parametrize(
    "body",
    [b"", b"\xff\xfe", b"[]", b"[" * 5000, b'{"buffer": {}}', data(["x"], [1], [1], [1]), data([[1]], [], [], [])],
)
def test_an_answer_of_another_form_is_refused(phone, body):
    phone.forced = (200, {}, body)
    with pytest.raises(BadAnswer):
        phone.client.samples(None)


def test_an_answer_past_the_limit_is_refused_and_one_cut_short_is_asked_again(phone, monkeypatch):
    body = data(*[list(range(100))] * 4)
    phone.forced = (200, {"Content-Length": len(body) + 1, "Connection": "close"}, body)
    with pytest.raises(NoAnswer):
        phone.client.samples(None)
    phone.forced = (200, {}, body)
    assert len(phone.client.samples(None)[0]) == 100
    monkeypatch.setattr(remote, "MOST_BYTES", len(body) - 1)
    with pytest.raises(BadAnswer):
        phone.client.samples(None)


def test_only_whole_new_and_possible_samples_are_taken(phone):
    phone.forced = (
        200,
        {},
        data([1, 2, 3, None, 1e300, 2.5, 4, 5, 6, 7], [0] * 6 + [None, 1e9, 0, 0], [0] * 9, [9] * 10),
    )
    assert phone.client.samples(1.0)[0][:, 0].tolist() == [2, 3, 6]


def test_a_buffers_name_cannot_add_to_a_request(phone):
    outputs = [{"t": "t&cmd=clear HTTP/1.1\r\n"}]
    phone.forced = (200, {}, json.dumps({"inputs": [{"source": "accelerometer", "outputs": outputs}]}).encode())
    phone.client.find_accelerometer()
    assert phone.client.newest_s() is None
    assert phone.requests[-1] == "/get?t%26cmd%3Dclear+HTTP%2F1.1%0D%0A="


def events(*rows):
    return [
        TimeEvent(event=name, experimentTime=experiment_s, systemTime=system_s) for name, experiment_s, system_s in rows
    ]


def test_a_pause_and_a_clear_are_put_back_though_the_system_clock_was_set_meanwhile():
    clock = PhoneClock()
    listed = events(("START", 0, 1000), ("PAUSE", 10, 4610), ("START", 10, 4612))
    assert clock.update(listed).paused_s == (10,)
    assert clock.times_s(np.array([9.0, 11.0])) == pytest.approx([9, 13])
    assert clock.update([]).cleared
    assert not clock.update(events(("START", 0, 4620))).cleared
    assert clock.times_s(np.array([1.0])) == pytest.approx([21])
