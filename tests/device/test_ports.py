"""Finding a port, and the advice for each way in which one can be wrong. No device of this machine is opened."""

import errno
import os
import sys

import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from shaketable.core.errors import InputError
from shaketable.device.link.device import Device
from shaketable.device.link.discovery import resolve_port
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.framing import frame
from shaketable.device.wire.reports import encode_report
from shaketable.sim.device import IDENTITY
from support.rigs import needs_pty

UNO, CLONE, MODEM, BUILT_IN = ("COM7", 0x2341, 0x0043), ("COM10", 0x1A86, 0x7523), ("COM4", 0x1199, 0x9071), ("COM1",)


@pytest.fixture
def plugged(monkeypatch):
    def plug(*ports):
        listed = []
        for name, *usb in ports:
            listed.append(ListPortInfo(name, skip_link_detection=True))
            listed[-1].vid, listed[-1].pid = usb or (None, None)
        monkeypatch.setattr(list_ports, "comports", lambda: listed)
        monkeypatch.setattr(serial, "Serial", lambda *_, **__: pytest.fail("a port was opened"))

    return plug


def test_ports_lists_boards_first(cli, plugged):
    plugged(BUILT_IN, CLONE, MODEM, UNO)
    ports = cli("ports", "--json").json["ports"]
    assert [(port["name"], bool(port["board"])) for port in ports] == [
        ("COM7", True),
        ("COM10", True),
        ("COM1", False),
        ("COM4", False),
    ]
    assert "COM7   Arduino Uno, 2341:0043" in cli("ports").out


def test_ports_with_no_board_gives_advice(cli, plugged):
    plugged()
    result = cli("ports")
    assert result.status == 0 and "data cable" in result.out


def test_auto_is_the_one_board(plugged):
    plugged(BUILT_IN, MODEM, CLONE)
    assert (resolve_port("auto"), resolve_port("AUTO"), resolve_port("COM99")) == ("COM10", "COM10", "COM99")


@pytest.mark.parametrize("command", ["flash", "doctor", "run"])
@pytest.mark.parametrize(
    ("ports", "words"), [((BUILT_IN, MODEM), "If it is COM4"), ((UNO, CLONE), "2 boards: COM7 (Arduino Uno), COM10")]
)
def test_auto_never_guesses(cli, plugged, command, ports, words):
    plugged(*ports)
    result = cli(command, "--port", "auto")
    assert result.status == 2 and words in result.err


def _cannot_configure(cause):
    return serial.SerialException(f"Cannot configure port, something went wrong. Original message: {cause}")


def _windows(cause):
    return serial.SerialException(f"could not open port 'COM3': {cause}")


@pytest.mark.parametrize(
    ("platform", "error", "words"),
    [
        ("linux", serial.SerialException(errno.EACCES, "could not open port"), "dialout"),
        ("darwin", serial.SerialException(errno.EBUSY, "could not open port"), "serial monitor"),
        ("win32", _windows("PermissionError(13, 'Access is denied.', None, 5)"), "serial monitor"),
        ("win32", _windows("PermissionError(13, 'Acesso negado.', None, 5)"), "serial monitor"),
        ("win32", _cannot_configure("PermissionError(13, 'Un dispositivo no funciona.', None, 31)"), "3.5.2019.1"),
        ("win32", _windows("PermissionError(13, 'Not ready.', None, 21)"), "cannot be opened"),
        ("win32", _windows("FileNotFoundError(2, 'The system cannot find the file.', None, 2)"), "no such port"),
    ],
)
def test_each_refusal_has_its_advice(monkeypatch, platform, error, words):
    def refuse(*_, **__):
        raise error

    monkeypatch.setattr(serial, "Serial", refuse)
    with monkeypatch.context() as patch, pytest.raises(InputError, match=words):
        patch.setattr(sys, "platform", platform)
        SerialPort("COM3")


@needs_pty
def test_a_driver_that_refuses_a_rate_through_termios(monkeypatch):
    import termios

    master, slave = os.openpty()
    accepted, set_attributes = [termios.B115200], termios.tcsetattr

    def picky(descriptor, when, attributes):
        if attributes[4] not in accepted:
            raise termios.error(errno.EINVAL, "Invalid argument")
        set_attributes(descriptor, when, attributes)

    monkeypatch.setattr(termios, "tcsetattr", picky)
    try:
        port = SerialPort(os.ttyname(slave), [500_000, 115_200, 57_600])
        assert termios.tcgetattr(slave)[4] == termios.B115200 and not port.next_baud()
        port.close()
        with pytest.raises(InputError, match="cannot be opened"):
            SerialPort(os.ttyname(slave), [500_000])
    finally:
        os.close(master)
        os.close(slave)


@needs_pty
def test_a_missing_port_a_busy_one_and_a_plain_file(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine", encoding="utf-8")
    master, slave = os.openpty()
    holder = SerialPort(os.ttyname(slave))
    try:
        for name, words in (
            (tmp_path / "gone", "no such port"),
            (holder.name, "busy"),
            ("notes.txt", "cannot be opened"),
        ):
            result = cli("flash", "--port", name)
            assert result.status == 2 and words in result.err
    finally:
        holder.close()
        os.close(master)
        os.close(slave)
    assert (tmp_path / "notes.txt").read_text(encoding="utf-8") == "mine"


class Stranger:
    name = "COM3"

    def __init__(self, says):
        self.says, self.time_s = says, 0.0

    def write(self, data):
        pass

    def read(self):
        self.time_s += 0.05
        return self.says

    def now(self):
        return self.time_s

    def next_baud(self):
        return False


@pytest.mark.parametrize(
    ("says", "words"),
    [
        (b"", "nothing answers.*\n.*shaketable flash"),
        (b"Grbl 1.1h ['$' for help]\r\n", "not the shaketable firmware.*\n.*shaketable flash"),
        (frame(b"\x81SHKT\x00"), "older.*\n.*shaketable flash"),
        (frame(b"\x81SHKT\x02 and more"), "newer.*\nUpdate shaketable"),
        (encode_report(IDENTITY._replace(tick_hz=1000)), "ticks at 1000 Hz.*200 Hz.*\n.*shaketable flash"),
    ],
)
def test_each_stranger_has_its_advice(says, words):
    with pytest.raises(InputError, match=words):
        Device(Stranger(says)).handshake()
