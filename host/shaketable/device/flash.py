"""Writes the shipped firmware to a board through its bootloader, and proves that it runs."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from intelhex import IntelHex, IntelHexError

from shaketable.core.errors import InputError, RigError, ShakeTableError
from shaketable.core.files import bundled
from shaketable.core.messages import Message
from shaketable.core.progress import Progress
from shaketable.core.terms import LIST_PORTS, WIRING_CHECK
from shaketable.device.link.bootloader import PAGE_BYTES, Bootloader, find_bootloader
from shaketable.device.link.device import Device
from shaketable.device.link.discovery import AUTO, resolve_port
from shaketable.device.link.port import Port
from shaketable.device.link.serial_port import SerialPort
from shaketable.device.wire.codes import BAUD_RATES

Opener = Callable[[Sequence[int]], Port]  # resets the board, and opens its port at the first of these rates

FLASH_WARNING = (
    "This replaces the sketch on the board with the shaketable firmware. The old sketch is not kept; the Arduino IDE "
    "can upload it again. Switch the motor's power off first."
)
_ROOM_BYTES = 30_720  # below the larger bootloader
_SUITABLE = (b"\x1e\x95\x0f", b"\x1e\x95\x14", b"\x1e\x95\x16")  # ATmega328P, 328 and 328PB
_OTHER_CHIPS = {b"\x1e\x94\x06": "an ATmega168", b"\x1e\x94\x0b": "an ATmega168P", b"\x1e\x97\x03": "an ATmega1280"}
_IDLE_PAGE = b"\xff\xcf" * (PAGE_BYTES // 2)  # each word jumps to itself
_AGAIN = "The bootloader is unharmed. Try another USB cable or socket, and flash again."

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Flashed:
    """What was written to which board, through which bootloader, and what the board then said of itself."""

    port: str
    bootloader: str
    baud: int
    size_bytes: int
    firmware: str
    source: str

    @property
    def text(self) -> str:
        return (
            f"Firmware {self.firmware} is on {self.port} ({self.source}): {self.size_bytes:,} bytes were written "
            f"through {self.bootloader} at {self.baud} baud and read back, and the board answers."
        )

    def summary(self) -> dict[str, Any]:
        return asdict(self)


def flash(port: str = AUTO, *, progress: Progress | None = None) -> Flashed:
    """Replace the board's sketch. After an InputError nothing has been written; after a RigError, flash again."""
    name = resolve_port(port)

    def reset_and_open(bauds: Sequence[int]) -> Port:
        opened = SerialPort(name, bauds)
        opened.pulse_reset()
        return opened

    return flash_through(reset_and_open, name, progress or (lambda stage, fraction: None))


def flash_through(reset_and_open: Opener, name: str, progress: Progress) -> Flashed:
    """`flash`, on any port that ``reset_and_open`` gives."""
    image = shipped_image()
    progress("Looking for the bootloader", 0.0)
    bootloader = find_bootloader(lambda baud: reset_and_open([baud]))
    if bootloader is None:
        raise InputError(
            "no Uno or Nano bootloader answers here, so nothing was written.",
            Message("Check the port with ", LIST_PORTS, ", and unplug anything on pins D0 and D1. ")
            + "The board must have an ATmega328P: an Uno R4, Nano Every, Leonardo or Mega will not do.",
            name,
        )
    with closing(bootloader.port):
        try:
            kind = bootloader.name()
            signature = bootloader.signature()
            _log.info("Flashing %s through %s; the chip's signature is %s", name, kind, signature.hex())
            if signature not in _SUITABLE:
                chip = _OTHER_CHIPS.get(signature, f"of another kind (signature {signature.hex(' ').upper()})")
                cure = "Use an Uno R3 or a Nano with an ATmega328P."
                raise InputError(f"this board's chip is {chip}, so nothing was written.", cure, name)
            _program(bootloader, image, progress)
        except RigError as error:
            raise RigError(f"Flashing {name} failed part way. " + error.problem, _AGAIN) from None
    progress("Greeting the firmware", 0.95)
    try:
        with closing(reset_and_open(BAUD_RATES)) as port:
            device = Device(port)
            device.handshake()
    except ShakeTableError:
        raise RigError(
            f"The firmware was written to {name} and read back correctly, but it does not answer.",
            Message("Unplug the board, plug it in and use ", WIRING_CHECK, ". The firmware needs a 16 MHz board."),
        ) from None
    progress("Greeting the firmware", 1.0)
    return Flashed(name, kind, bootloader.baud, len(image), device.firmware, device.source)


def shipped_image() -> bytes:
    """The firmware that comes with this program, as the bytes of the flash."""
    path = bundled("firmware/prebuilt") / "shaketable-uno.hex"
    try:
        image = IntelHex(str(path))
        if image.minaddr() == 0 and image.maxaddr() < _ROOM_BYTES:
            return bytes(image.tobinstr())
    except (OSError, ValueError, IntelHexError):
        pass
    raise InputError("the firmware file is missing or damaged.", "Install shaketable again.", path)


def _program(bootloader: Bootloader, image: bytes, progress: Progress) -> None:
    # The first page holds the reset vector. It idles until all else is proven, so half a firmware never drives a motor.
    pages = {at: image[at : at + PAGE_BYTES].ljust(PAGE_BYTES, b"\xff") for at in range(0, len(image), PAGE_BYTES)}
    first = pages.pop(0)
    bootloader.enter()
    bootloader.write_page(0, _IDLE_PAGE)
    for address, page in pages.items():
        progress("Writing", 0.05 + 0.45 * address / len(image))
        bootloader.write_page(address, page)
    for address, page in pages.items():
        progress("Reading back", 0.5 + 0.45 * address / len(image))
        _verify(bootloader, address, page)
    bootloader.write_page(0, first)
    _verify(bootloader, 0, first)
    bootloader.leave()


def _verify(bootloader: Bootloader, address: int, page: bytes) -> None:
    if bootloader.read_page(address) != page:
        raise RigError(f"The page at 0x{address:04X} reads back differently from what was written.")
