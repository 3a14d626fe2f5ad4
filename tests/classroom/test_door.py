"""What a request can and cannot do."""

import csv
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from shaketable.classroom import invitation as invitations
from shaketable.classroom import networks
from shaketable.classroom.invitation import Invitation, new_code
from shaketable.classroom.polls import Answer, Question
from shaketable.classroom.questions import SWAY
from shaketable.core.errors import InputError
from shaketable.core.ranges import Range
from support.classroom import LOOPBACK, Pupil
from support.processes import wait_for

REQUESTS = [
    ("GET", ""),
    ("GET", "page.js"),
    ("POST", "join"),
    ("GET", "me"),
    ("GET", "events"),
    ("POST", "predict"),
    ("DELETE", "files"),
    ("PUT", "files/film"),
    ("PUT", "files/roof"),
    ("GET", "frame"),
    ("POST", "measure"),
    ("GET", "reports/1"),
]


def listens(address):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, Pupil(address).address.port)) == 0


@pytest.mark.parametrize(("method", "path"), REQUESTS)
def test_every_request_needs_the_code_even_from_a_pupil_who_has_joined(shared_class, method, path):
    pupil = Pupil(shared_class.address).join()
    code = pupil.address.path.strip("/")
    for start in ("", f"/{new_code()}", f"/{code[:-1]}", f"/{code}x", "/%C3%A9"):
        reply = pupil.request(method, f"{start}/{path}")
        assert reply.status == 403
        assert "code" in reply.text and code not in reply.text + str(reply.headers)


@pytest.mark.parametrize(("method", "path"), REQUESTS[3:])
def test_all_but_the_page_itself_is_for_those_who_have_joined(shared_class, method, path):
    form = {"predict": {"number": 1, "prediction": "1"}, "measure": {"group": "A"}}.get(path, {})
    assert Pupil(shared_class.address).request(method, path, json.dumps(form)).status == 401


def test_a_code_may_be_typed_in_capitals_and_without_dashes(shared_class):
    pupil = Pupil(shared_class.address)
    reply = pupil.get(pupil.address.path.upper().replace("-", "").rstrip("/"))
    assert (reply.status, reply.headers["location"]) == (307, pupil.address.path)


def test_a_code_cannot_be_found_by_trying():
    codes = [new_code().replace("-", "") for _ in range(2000)]
    possible = 1
    for letters in zip(*codes, strict=True):
        possible *= len(set(letters))
    tries_in_a_day = 100_000 * 86_400  # far more than the server can answer
    assert len(set(codes)) == len(codes)
    assert tries_in_a_day / possible < 1e-7


@pytest.mark.parametrize(
    "path", ["../server.py", "%2e%2e/server.py", "page/page.js", "index.html", "reports/../../class.csv", "files/mine"]
)
def test_a_request_cannot_name_a_path(shared_class, path):
    pupil = Pupil(shared_class.address).join()
    assert pupil.get(path).status == 404
    assert pupil.request("PUT", path, b"1").status == 404
    assert pupil.post("measure", group="A", file=path).status == 400


def test_the_page_may_load_nothing_from_elsewhere_and_writes_no_markup(shared_class):
    pupil = Pupil(shared_class.address)
    page = pupil.get("")
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]
    assert page.headers["referrer-policy"] == "no-referrer"
    names, text = {"page.js", "page.css"}, page.text
    read = set()
    while unread := names - read:
        read.add(name := unread.pop())
        text += pupil.get(name).text
        names |= set(re.findall(r'from "\./(\w+\.js)"', text))
    assert len(read) == 7
    assert not re.search(r"https?:|innerHTML|outerHTML|insertAdjacentHTML|document\.write|eval\(", text)


def test_no_answer_can_be_read_before_it_is_revealed(shared_class):
    ada, ben = (Pupil(shared_class.address).join() for _ in range(2))
    shared_class.ask(Question("How far?", unit="mm"))
    ada.view(lambda view: view["poll"] and view["poll"]["text"] == "How far?")
    assert ada.predict("73,5 mm").status == ben.predict("20").status == 200
    shared_class.lock()
    locked = ben.view(lambda view: view["poll"]["locked"])
    assert locked["poll"]["mine"] == 20
    assert not {"answer", "spread", "matched"} & set(locked["poll"])
    assert "73.5" not in json.dumps(locked) + ben.get("me").text
    assert "locked" in ben.predict("73").text

    shared_class.reveal(Answer("71 mm", measured=Range(71, 71), matching=Range(64, 78)))
    revealed = ben.view(lambda view: "answer" in view["poll"])
    assert (revealed["poll"]["answer"], revealed["poll"]["matched"], revealed["poll"]["mine"]) == ("71 mm", False, 20)
    assert ada.view()["poll"]["matched"] is True
    assert ada.nickname not in json.dumps(revealed)


def test_a_late_prediction_does_not_count_for_the_next_question(shared_class):
    pupil = Pupil(shared_class.address).join()
    shared_class.ask(Question("First?", ("a", "b")))
    shared_class.ask(Question("Second?", ("a", "b")))
    number = pupil.view(lambda view: view["poll"] and view["poll"]["text"] == "Second?")["poll"]["number"]
    assert pupil.post("predict", number=number - 1, prediction="a").status == 409
    assert pupil.post("predict", number=number, prediction="c").status == 400
    assert pupil.view()["poll"]["mine"] is None


@pytest.mark.parametrize("typed", ["", "lots", "nan", "1e400", "1,200", "3 cm"])
def test_a_guess_that_is_no_plain_number_is_refused_in_words(shared_class, typed):
    pupil = Pupil(shared_class.address).join()
    shared_class.ask(Question(f"Not {typed}?", unit="mm"))
    pupil.view(lambda view: view["poll"] and view["poll"]["text"] == f"Not {typed}?")
    reply = pupil.predict(typed)
    assert reply.status == 400 and "a number in mm" in reply.text


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("  Zoe\u0308 \n K ", "Zoë K"), ("a\u202eb\x00c", "abc"), ("<b>Al</b>", "<b>Al</b>"), ("小明 🌋", "小明 🌋")],
)
def test_a_nickname_is_one_line_of_visible_text(shared_class, typed, kept):
    assert Pupil(shared_class.address).join(typed).view()["nickname"] == kept
    assert "taken" in Pupil(shared_class.address).post("join", nickname=kept.upper()).text


@pytest.mark.parametrize("typed", ["", " \u200b\u200d ", "x" * 25, 7, None])
def test_a_nickname_that_is_empty_or_long_is_refused(shared_class, typed):
    assert Pupil(shared_class.address).post("join", nickname=typed).status == 400


def test_predictions_go_into_the_csv_as_text_and_a_removed_nickname_leaves_it(invite):
    invitation = invite()
    formula, rude = (Pupil(invitation.address).join(name) for name in ("=1+1", "Rude"))
    invitation.ask(Question("Which?", ("Slow", "Fast")))
    assert formula.predict("Slow").status == formula.predict("Fast").status == rude.predict("Slow").status == 200
    stream = rude.events()
    next(stream)
    invitation.remove("Rude")
    assert [kind for kind, _ in stream][-1] == "removed"
    assert rude.get("me").status == 401
    assert rude.post("join", nickname="rude").status == 409
    rude.join("Sorry")
    invitation.reveal(Answer("Fast", choice="Fast"))
    invitation.close()

    assert list(invitation.overview.pupils) == ["=1+1", "Sorry"]
    with (invitation.folder / "class.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["nickname"], row["prediction"], row["answer"], row["matched"]) == ("'=1+1", "Fast", "Fast", "yes")


def test_a_message_has_a_limit_and_must_state_its_length(shared_class):
    pupil = Pupil(shared_class.address)
    assert pupil.post("join", nickname="x" * 5000).status == 413
    assert pupil.request("POST", "join", b"0\r\n\r\n", {"Transfer-Encoding": "chunked"}).status == 411
    assert pupil.request("POST", "join", b"\xff{").status == 400


def test_pupils_and_their_requests_have_limits(invite):
    invitation = invite(pupils=2, requests_per_s=0.01, visits_per_s=0.02, burst_s=500, silence_s=1.0)
    hasty, calm = (Pupil(invitation.address).join() for _ in range(2))
    late = Pupil(invitation.address)
    assert "full" in late.post("join", nickname="Late").text
    assert [hasty.get("me").status for _ in range(7)] == [200] * 5 + [429] * 2
    assert [late.get(f"/{new_code()}/").status for _ in range(9)] == [403] * 7 + [429] * 2
    assert calm.get("me").status == 200
    assert calm.request("POST", "predict", b"{", {"Content-Length": "100"}).status == 408
    with socket.create_connection((LOOPBACK, calm.address.port), timeout=60) as silent:
        assert silent.recv(1) == b""


def test_connections_have_a_limit(invite):
    invitation = invite(connections=4)
    pupil = Pupil(invitation.address).join()
    idle = [socket.create_connection((LOOPBACK, pupil.address.port)) for _ in range(4)]
    wait_for(lambda: pupil.get("me").status == 503)
    for each in idle:
        each.close()
    wait_for(lambda: pupil.get("me").status == 200)


def test_a_pupil_has_one_stream_at_a_time(shared_class):
    pupil = Pupil(shared_class.address).join()
    first = pupil.events()
    next(first)
    pupil.view()
    assert [kind for kind, _ in first][-1] == "replaced"


def test_the_server_holds_nothing_that_could_reach_a_table():
    code = "import sys, shaketable.classroom.server; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "shaketable.classroom.web" in loaded
    assert not [name for name in loaded if re.match(r"serial|shaketable\.(bench|device|workflows|sim)", name)]


def test_the_page_closes_with_its_invitation_and_leaves_nothing(invite, tmp_path):
    invitation = invite()
    pupil = Pupil(invitation.address).join()
    stream = pupil.events()
    next(stream)
    assert pupil.request("PUT", "files/table", b"1,2").status == 200
    server = psutil.Process(invitation._process.pid)
    listening = [each.laddr for each in server.net_connections() if each.status == "LISTEN"]
    assert listening == [(LOOPBACK, pupil.address.port)] or sys.platform == "win32"  # there, a launcher stands between
    workers = wait_for(server.children)
    invitation.close()
    assert not listens(invitation.address)
    assert not psutil.wait_procs(workers, 10)[1]
    assert not invitation._scratch.exists() and not list(tmp_path.iterdir())


def test_a_port_that_is_taken_is_refused_and_the_usual_one_gives_way(tmp_path, monkeypatch):
    with closing(socket.create_server((LOOPBACK, 0))) as other:
        port = other.getsockname()[1]
        with pytest.raises(InputError, match="no other program"):
            Invitation(LOOPBACK, port, parent=tmp_path)
        assert not list(tmp_path.iterdir())
        monkeypatch.setattr(invitations, "USUAL_PORT", port)
        with Invitation(LOOPBACK, parent=tmp_path) as invitation:
            assert Pupil(invitation.address).get("").status == 200


def test_the_teacher_is_told_why_nobody_gets_through(invite, monkeypatch):
    invitation = invite()
    assert invitation.advice == (networks.ONLY_HERE,)
    monkeypatch.setattr(invitations, "is_loopback", lambda host: False)
    assert invitation.advice == ()
    monkeypatch.setattr(invitations, "_PATIENCE_S", 0)
    pupil = Pupil(invitation.address).join()  # the teacher's own browser proves nothing
    wait_for(lambda: invitation.overview.pupils)
    assert all(word in " ".join(invitation.advice) for word in ("Wi-Fi", "router", "firewall", "files"))
    if sys.platform != "darwin":  # which has one loopback address
        other = pupil.connect()
        other.source_address = ("127.0.0.2", 0)
        pupil.send("GET", "", connection=other).getresponse().close()
        wait_for(lambda: not invitation.advice)


def test_a_server_that_dies_is_reported_and_the_predictions_are_kept(invite):
    invitation = invite()
    invitation.ask(SWAY)
    assert Pupil(invitation.address).join("Ada").predict("12").status == 200
    wait_for((invitation.folder / "class.csv").exists)
    invitation._process.kill()
    wait_for(lambda: not invitation.serving)
    assert "stopped working" in invitation.advice[0]
    began_s = time.monotonic()
    invitation.close()
    assert time.monotonic() - began_s < invitations._CLOSING_S
    assert "Ada,,12,mm" in (invitation.folder / "class.csv").read_text(encoding="utf-8-sig")


def test_the_likeliest_network_comes_first(monkeypatch):
    adapters = {
        "vEthernet (WSL)": "172.20.0.1",
        "Ethernet": "10.1.2.3",
        "Loopback": LOOPBACK,
        "Bluetooth": "169.254.7.7",
        "Wi-Fi": "192.168.0.17",
        "Unplugged": "192.168.5.5",
    }

    def listed():
        addresses = {name: [type("", (), {"family": socket.AF_INET, "address": at})] for name, at in adapters.items()}
        states = {name: type("", (), {"isup": name != "Unplugged"}) for name in adapters}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
        return [network.host for network in networks.networks()]

    assert listed() == ["192.168.0.17", "10.1.2.3", "172.20.0.1", LOOPBACK]
    adapters["Local Area Connection* 2"] = "192.168.137.1"
    assert listed()[0] == "192.168.137.1"
