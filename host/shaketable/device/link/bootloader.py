"""The part of STK500 version 1 that Optiboot and the old Nano bootloader (ATmegaBOOT) both speak."""

import struct
from collections.abc import Callable

from shaketable.core.errors import RigError
from shaketable.device.link.port import Port

PAGE_BYTES = 128
BAUDS = (115_200, 57_600, 19_200)  # the last is an ATmega168's, tried so that the chip can be named

_SYNC = b"0"
_PARAMETER = b"A"
_ENTER = b"P"
_LEAVE = b"Q"
_ADDRESS = b"U"
_WRITE = b"d"
_READ = b"t"
_SIGNATURE = b"u"
_END = b" "
_IN_SYNC = b"\x14"
_OK = b"\x10"
_MAJOR_VERSION = b"\x81"
# A bootloader blinks its LED before it listens, and meanwhile its UART holds only one command. It then waits about 1 s.
_BLINK_S = 0.3
_SYNC_S = 0.4
_ANSWER_S = 3.0


class Bootloader:
    """Reads and writes the flash, on a port whose board has just been reset."""

    def __init__(self, port: Port, baud: int) -> None:
        self.port = port
        self.baud = baud

    def answers(self) -> bool:
        self._collect(_BLINK_S)
        for _ in range(3):
            self.port.write(_SYNC + _END)
            if self._collect(_SYNC_S, 2).startswith(_IN_SYNC + _OK):
                self._collect(0.05)  # a late answer to an earlier try
                return True
        return False

    def name(self) -> str:
        return "the old Nano bootloader" if self._ask(_PARAMETER + _MAJOR_VERSION, 1) == b"\x01" else "Optiboot"

    def signature(self) -> bytes:
        return self._ask(_SIGNATURE, 3)

    def enter(self) -> None:
        self._ask(_ENTER)

    def leave(self) -> None:
        self._ask(_LEAVE)

    def write_page(self, address: int, page: bytes) -> None:
        self._seek(address)
        self._ask(_WRITE + struct.pack(">H", len(page)) + b"F" + page)

    def read_page(self, address: int) -> bytes:
        self._seek(address)
        return self._ask(_READ + struct.pack(">H", PAGE_BYTES) + b"F", PAGE_BYTES)

    def _seek(self, address: int) -> None:
        self._ask(_ADDRESS + struct.pack("<H", address // 2))  # flash is addressed in words

    def _ask(self, command: bytes, size: int = 0) -> bytes:
        self.port.write(command + _END)
        answer = self._collect(_ANSWER_S, size + 2)
        if len(answer) != size + 2 or answer[:1] + answer[-1:] != _IN_SYNC + _OK:
            raise RigError(f"The bootloader {'gave a garbled answer' if answer else 'stopped answering'}.")
        return answer[1:-1]

    def _collect(self, seconds: float, size: int | None = None) -> bytes:
        deadline = self.port.now() + seconds
        data = b""
        while self.port.now() < deadline and (size is None or len(data) < size):
            data += self.port.read()
        return data


def find_bootloader(reset_and_open: Callable[[int], Port]) -> Bootloader | None:
    """Each rate gets a reset of its own, because junk at a wrong rate sends a bootloader off to the sketch."""
    for baud in (*BAUDS[:2], *BAUDS):
        bootloader = Bootloader(reset_and_open(baud), baud)
        found = False
        try:
            found = bootloader.answers()
        finally:
            if not found:
                bootloader.port.close()
        if found:
            return bootloader
    return None
