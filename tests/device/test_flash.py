"""Flashing, through the two real bootloaders in the emulator."""

import math

import pytest
from intelhex import IntelHex

from shaketable.core.errors import InputError, RigError
from shaketable.device import flash as flashing
from shaketable.device.flash import flash_through
from support.emulator import FIRMWARE, LockstepPort, emulated, on_pty

IMAGE = IntelHex(str(FIRMWARE / "prebuilt" / "shaketable-uno.hex")).tobinstr()
OLD_SKETCH = b"\xff\xcf" + bytes(range(256)) * 60
IDLE = b"\xff\xcf"


def flash(board, port=LockstepPort, progress=lambda stage, fraction: None):
    return flash_through(lambda bauds: port(board, bauds), "COM3", progress)


@pytest.fixture
def short_image(monkeypatch):
    monkeypatch.setattr(flashing, "shipped_image", lambda: IMAGE[:1000])


@pytest.mark.parametrize(
    ("bootloader", "baud", "name", "start"),
    [("optiboot", 115200, "Optiboot", 0x7E00), ("old-nano", 57600, "old Nano", 0x7800)],
)
def test_the_firmware_replaces_a_sketch_and_answers(bootloader, baud, name, start):
    board, shares = emulated(bootloader=bootloader, firmware=OLD_SKETCH), []
    before = bytes(board.chip.flash)
    flashed = flash(board, progress=lambda stage, fraction: shares.append(fraction))
    assert bytes(board.chip.flash[: len(IMAGE)]) == IMAGE
    assert bytes(board.chip.flash[start:]) == before[start:]
    assert (flashed.baud, flashed.size_bytes, flashed.source) == (baud, len(IMAGE), "emulated")
    assert name in flashed.bootloader and shares == sorted(shares) and shares[-1] == 1


def test_the_command_flashes_an_empty_board_through_pyserial(cli):
    board = emulated(bootloader="optiboot", firmware=None)
    with on_pty(board, patience_s=math.inf) as terminal:
        result = cli("flash", "--port", terminal.name, "--json")
    assert result.status == 0, result.err
    assert "replaces the sketch" in result.err and result.json["bootloader"] == "Optiboot"
    assert bytes(board.chip.flash[: len(IMAGE)]) == IMAGE


def test_a_board_without_a_bootloader_is_left_alone():
    board = emulated(firmware=OLD_SKETCH)
    with pytest.raises(InputError, match="nothing was written"):
        flash(board)
    assert bytes(board.chip.flash[: len(OLD_SKETCH)]) == OLD_SKETCH


def test_another_chip_is_named_and_left_alone():
    class Mega168(LockstepPort):
        def read(self):
            return super().read().replace(b"\x1e\x95\x0f", b"\x1e\x94\x06")

    board = emulated(bootloader="optiboot", firmware=OLD_SKETCH)
    with pytest.raises(InputError, match="ATmega168"):
        flash(board, Mega168)
    assert bytes(board.chip.flash[: len(OLD_SKETCH)]) == OLD_SKETCH


@pytest.mark.parametrize(("harm", "words"), [("flip", "0x0180 reads back differently"), ("cut", "stopped answering")])
def test_a_failed_flash_is_caught_and_leaves_nothing_that_runs(short_image, harm, words):
    class Damaging(LockstepPort):
        def write(self, data):
            if IMAGE[0x180:0x200] in data:
                data = data[:50] + (bytes([data[50] ^ 4]) + data[51:]) * (harm == "flip")
            super().write(data)

    board = emulated(bootloader="optiboot", firmware=OLD_SKETCH)
    with pytest.raises(RigError, match=f"{words}.*\n.*flash again"):
        flash(board, Damaging)
    assert bytes(board.chip.flash[:128]) == IDLE * 64


def test_a_firmware_that_stays_silent_is_not_a_success(monkeypatch):
    monkeypatch.setattr(flashing, "shipped_image", lambda: IDLE * 100)
    with pytest.raises(RigError, match="read back correctly, but it does not answer"):
        flash(emulated(bootloader="optiboot", firmware=None))


def test_a_damaged_hex_is_refused_before_the_port_is_opened(monkeypatch, tmp_path):
    (tmp_path / "shaketable-uno.hex").write_text(":020000000C9400\n", encoding="utf-8")
    monkeypatch.setattr(flashing, "bundled", lambda folder: tmp_path)
    with pytest.raises(InputError, match="damaged"):
        flash(None)
