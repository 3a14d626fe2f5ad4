"""A real serial port, or a pseudo-terminal."""

import errno
import logging
import re
import sys
import time
from collections.abc import Sequence
from contextlib import suppress

import serial

from shaketable.core.errors import InputError, RigError
from shaketable.core.messages import Message
from shaketable.core.terms import LIST_PORTS
from shaketable.device.wire.codes import BAUD_RATES

_POLL_S = 0.008  # few enough wake-ups to keep the host's load low
_HURRIED_POLL_S = 0.002
_RESET_S = 0.1  # for the capacitor on the reset pin to recover
_WINDOWS_ERROR = re.compile(r", (\d+)\)$")  # ends the repr of the OSError, whose words are translated
_ACCESS_DENIED = 5
_DEVICE_NOT_FUNCTIONING = 31

_PORT_ERRORS: tuple[type[Exception], ...] = (OSError, ValueError)
if sys.platform != "win32":
    import termios

    _PORT_ERRORS += (termios.error,)  # which pyserial lets through when a driver refuses a setting

_log = logging.getLogger(__name__)


class SerialPort:
    """A `Port` through pyserial, opened at the first of ``bauds`` that its driver accepts."""

    def __init__(self, name: str, bauds: Sequence[int] = BAUD_RATES) -> None:
        self.name = name
        self.hurry = False
        self._bauds = list(bauds)
        while True:
            baud = self._bauds.pop(0)
            try:
                self._serial = serial.Serial(name, baud, timeout=0, write_timeout=0.05, exclusive=True)
                _log.info("Opened %s at %d baud", name, baud)
                return
            except _PORT_ERRORS as error:
                _log.warning("%s does not open at %d baud: %s", name, baud, error)
                # Some drivers refuse the faster rate only when the port is opened.
                if not self._bauds:
                    raise port_advice(name, error) from None

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except serial.SerialTimeoutException:
            pass  # lost bytes, which the protocol repeats
        except OSError as error:
            raise self._unplugged() from error

    def read(self) -> bytes:
        time.sleep(_HURRIED_POLL_S if self.hurry else _POLL_S)
        try:
            return self._serial.read(65536)
        except OSError as error:
            raise self._unplugged() from error

    def now(self) -> float:
        return time.perf_counter()  # on Windows, monotonic steps by 16 ms before Python 3.13

    def next_baud(self) -> bool:
        while self._bauds:
            with suppress(*_PORT_ERRORS):
                self._serial.baudrate = self._bauds.pop(0)
                _log.info("Trying %s at %d baud", self.name, self._serial.baudrate)
                return True
        return False

    def pulse_reset(self) -> None:
        """Reset the board through DTR, which not every driver does on opening. RTS is for adapters wired that way."""
        with suppress(OSError):  # a pseudo-terminal has neither line
            self._serial.dtr = self._serial.rts = False
            time.sleep(_RESET_S)
            self._serial.dtr = self._serial.rts = True

    def close(self) -> None:
        with suppress(OSError):
            self._serial.close()

    def _unplugged(self) -> RigError:
        return RigError(
            f"The link to {self.name} was lost: the cable may be out. The table stops by itself within a second.",
            "Plug the cable in, and connect again.",
        )


def port_advice(name: str, error: Exception) -> InputError:
    """Why a port would not open. On Windows pyserial gives the cause only as text."""
    code = getattr(error, "errno", None)
    text = str(error)
    numbered = _WINDOWS_ERROR.search(text) if sys.platform == "win32" else None
    windows_code = int(numbered[1]) if numbered else None
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO) or "FileNotFoundError" in text:
        return InputError("there is no such port.", Message("Plug the table in, and see ", LIST_PORTS, "."), name)
    if windows_code == _DEVICE_NOT_FUNCTIONING:
        return InputError(
            "Windows says that this port's device is not functioning (error 31).",
            "Unplug the board and plug it in again. If it is a clone with a CH340 chip, version 3.8 of its driver is "
            "the usual cause: in Device Manager, roll the driver back or install version 3.5.2019.1.",
            name,
        )
    if code in (errno.EBUSY, errno.EAGAIN) or windows_code == _ACCESS_DENIED:
        cure = "Close the program that has it, such as the Arduino serial monitor or another shaketable."
        return InputError("this port is busy.", cure, name)
    if code in (errno.EACCES, errno.EPERM):
        cure = "On Linux, run `sudo usermod -aG dialout $USER` (uucp on Arch), then log out and in."
        return InputError("you are not allowed to use this port.", cure, name)
    return InputError(f"this cannot be opened as a serial port ({text}).", Message("See ", LIST_PORTS, "."), name)
