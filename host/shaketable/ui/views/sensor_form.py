"""The details of one sensor: its part, where it is plugged in, and its axis."""

from collections.abc import Mapping
from typing import Any, get_args

from PySide6.QtWidgets import QComboBox, QWidget

from shaketable.present.sensors import PART_NAMES, socket_name
from shaketable.rig.labels import form_field
from shaketable.rig.sensor_editing import MUX_CHANNELS, wired_sensors, with_sensor_changed
from shaketable.rig.sensors import PARTS, Channel
from shaketable.ui.app.rig_session import RigSession
from shaketable.ui.widgets.basic import choice
from shaketable.ui.widgets.dial import NumberBox
from shaketable.ui.widgets.dialogs import FormDialog

_PINS = get_args(get_args(Channel.model_fields["pin"].annotation)[0])


def _fill(box: QComboBox, names: Mapping[Any, str], chosen: object) -> None:
    box.clear()
    for value, name in names.items():
        box.addItem(name, value)
    box.setCurrentIndex(list(names).index(chosen) if chosen in names else 0)


def _choices(key: str) -> tuple[Any, ...]:
    return get_args(Channel.model_fields[key].annotation)


def ask_for_sensor(parent: QWidget, session: RigSession, index: int) -> None:
    """Let the user change the sensor at this index of `wired_sensors`."""
    sensor = wired_sensors(session.rig)[index]
    socket, address, axis, reach = (choice((), lambda _: None) for _ in range(4))

    def offer_wiring(_: int) -> None:
        kind = part.currentData()
        if kind == "analog":
            _fill(socket, {pin: socket_name(None, pin) for pin in _PINS}, sensor.pin)
        else:
            _fill(socket, {number: socket_name(number) for number in (*MUX_CHANNELS, None)}, sensor.mux_channel)
        _fill(address, {number: f"0x{number:02X}" for number in PARTS[kind].addresses}, sensor.bus_address)
        address.setEnabled(kind != "analog")
        _fill(axis, {name: name for name in _choices("axis") if kind != "analog" or "x" in name}, sensor.axis)

    part = choice((), offer_wiring)
    _fill(part, PART_NAMES, sensor.part)
    offer_wiring(0)
    _fill(reach, {range_g: f"±{range_g} g" for range_g in _choices("range_g")}, sensor.range_g)
    gain = NumberBox(*form_field("sensors.channels.gain").allowed)
    gain.setValue(sensor.gain)

    def act() -> None:
        kind = part.currentData()
        changes = {"part": kind, "axis": axis.currentData(), "range_g": reach.currentData(), "gain": gain.value()}
        if kind == "analog":
            changes |= {"pin": socket.currentData(), "mux_channel": None, "address": None}
        else:
            changes |= {"pin": None, "mux_channel": socket.currentData(), "address": address.currentData()}
        if kind != sensor.part:
            changes |= {"counts_per_g": None, "delay_ms": None}  # they were the other part's
        session.set_rig(with_sensor_changed(session.rig, index, changes))

    fields: dict[str, QWidget] = {
        "Part": part,
        "Plugged into": socket,
        "Address": address,
        "Axis along the travel": axis,
        "Range": reach,
        "Gain": gain,
    }
    words = "The wiring check finds all of this but the range by itself. Raise the range if the sensor clips."
    FormDialog(parent, session, "The sensor's details", words, fields, "Apply", act)
