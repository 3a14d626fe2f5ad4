"""Which serial ports may have a table behind them. Nothing is opened, since that resets whatever board is there."""

from dataclasses import dataclass

from serial.tools import list_ports

from shaketable.core.errors import InputError
from shaketable.core.messages import Message, Term
from shaketable.core.terms import PORT

AUTO = "auto"
_AUTO_PORT = Term('port="auto"', "--port auto", "“Port”")
NO_BOARD_ADVICE = (
    "Plug the board in with a data cable: some USB cables only charge. A clone may need the CH340 driver on Windows "
    "and older macOS; on Linux, the package brltty can take its port away."
)
_UNO = "Arduino Uno"
_BOARDS = {
    (0x2341, 0x0001): _UNO,
    (0x2341, 0x0043): _UNO,
    (0x2341, 0x0243): _UNO,
    (0x2341, 0x0062): _UNO,
    (0x2341, 0x006A): _UNO,
    (0x2A03, 0x0043): _UNO,
    (0x0403, 0x6001): "Nano or a clone (FTDI)",
    (0x0403, 0x6015): "Uno or Nano clone (FTDI)",
    (0x1A86, 0x7523): "Uno or Nano clone (CH340)",
    (0x1A86, 0x5523): "Uno or Nano clone (CH341)",
    (0x1A86, 0x55D4): "Uno or Nano clone (CH9102)",
    (0x10C4, 0xEA60): "Uno or Nano clone (CP210x)",
}


@dataclass(frozen=True)
class PortInfo:
    """A serial port. ``board`` is a guess from its USB chip, which other devices use too; or empty, if unlikely."""

    name: str
    description: str
    board: str
    usb_id: str


def find_ports() -> list[PortInfo]:
    """Every serial port, likely boards first."""
    ports = []
    for port in sorted(list_ports.comports()):
        usb = (port.vid or 0, port.pid or 0)
        description = "" if port.description in (None, "n/a") else port.description
        usb_id = f"{usb[0]:04X}:{usb[1]:04X}" if port.vid else ""
        ports.append(PortInfo(port.device, description, _BOARDS.get(usb, ""), usb_id))
    return sorted(ports, key=lambda port: not port.board)


def resolve_port(name: str) -> str:
    """The one likely board's port for "auto", and any other name as it is."""
    if name.lower() != AUTO:
        return name
    ports = find_ports()
    boards = [port for port in ports if port.board]
    if len(boards) == 1:
        return boards[0].name
    if boards:
        listed = ", ".join(f"{port.name} ({port.board})" for port in boards)
        cure = Message("Give the table's as ", PORT, f", such as {boards[0].name}, or unplug the others.")
        raise InputError(f"there are {len(boards)} boards: {listed}.", cure, place=_AUTO_PORT)
    cure = Message(NO_BOARD_ADVICE)
    if others := [f"{port.name} ({port.description or port.usb_id})" for port in ports if port.usb_id]:
        cure += Message(f" If it is {' or '.join(others)}, give that name to ", PORT, ".")
    raise InputError("no Arduino Uno or Nano was found.", cure, place=_AUTO_PORT)
