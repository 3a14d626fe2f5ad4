"""miniSEED and SAC through ObsPy, scaled by a StationXML file that lies beside them."""

import importlib.util
import io
import re
import struct
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.text import read_bytes
from shaketable.records.documents import Document
from shaketable.records.tables.headings import parse_unit
from shaketable.records.trace import DOWNLOAD_AGAIN, Trace, Unit

_MSEED = re.compile(rb"[\d \x00]{6}[DRQM][ \x00][\w \x00-]{12}(?:[\x07\x08].|.[\x07\x08])", re.S)  # ends with the year
_SAC_HEADER_BYTES = 632
_SAC_UNITS = {6: "nm", 7: "nm/s", 8: "nm/s2"}  # by IDEP
_SMALLEST_COUNTS = 50  # fractional data that stays below this has been scaled already


def matches(data: bytes) -> bool:
    return _MSEED.match(data) is not None or _sac_count(data) is not None


def read(document: Document, beside: Sequence[Document]) -> list[Trace]:
    count = _sac_count(document.data)
    if count is not None and len(document.data) < _SAC_HEADER_BYTES + 4 * count:
        raise InputError(f"the SAC header announces {count:,} values, but the file is cut short.", DOWNLOAD_AGAIN)
    if count is None and len(document.data) % 128:
        raise InputError("the miniSEED file is cut short in the middle of a block.", DOWNLOAD_AGAIN)
    format = "mseed" if count is None else "sac"
    stream = _stream(document.data, format)
    inventories = list(_inventories(document, beside, {trace.stats.station for trace in stream}))
    traces = []
    for name in dict.fromkeys(trace.id for trace in stream):
        pieces = sorted((trace for trace in stream if trace.id == name), key=lambda trace: trace.stats.starttime)
        stats = pieces[0].stats
        vertical = stats.channel.upper().endswith(("Z", "UD", "UP")) or stats.get("sac", {}).get("cmpinc") in (0, 180)
        try:
            values, unit, notes, upright = _scaled(pieces, inventories)
            trace = Trace(values, unit, float(stats.delta), format, name, vertical or upright, notes)
            traces.append(replace(trace, event=stats.starttime.strftime("%Y-%m-%d %H:%M"), station=stats.station))
        except InputError as error:
            traces.append(Trace(np.empty(0), None, None, format, name, vertical, fault=error))
    return traces


def _sac_count(data: bytes) -> int | None:
    for order in "<>" if len(data) >= 344 else "":
        version, count = (int(struct.unpack_from(f"{order}i", data, offset)[0]) for offset in (304, 316))
        if version in (6, 7) and count > 0:
            return count
    return None


def _without_obspy() -> str:
    as_text = "Download the record as text instead, in a format such as PEER's AT2, COSMOS or ESM's ASCII."
    if importlib.util.find_spec("pip") is None:  # as in the Windows installer's Python
        return as_text
    # A plain "python" is seldom the one that runs shaketable.
    return f'{as_text} Or add shaketable\'s extra "seismic", with: {sys.executable} -m pip install obspy'


def _stream(data: bytes, format: str) -> Any:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            import obspy
        except ImportError as error:
            problem = "reading miniSEED and SAC needs ObsPy, which is not installed."
            raise InputError(problem, _without_obspy()) from error
        try:
            options = {"fsize": False} if format == "sac" else {}  # version 7 has a footer
            stream = obspy.read(io.BytesIO(data), format=format.upper(), check_compression=False, **options)
        except Exception as error:  # ObsPy raises plain exceptions of many kinds
            raise InputError(f"the {format} data is damaged.", DOWNLOAD_AGAIN) from error
    if not stream or any(map(_is_damage, caught)):
        raise InputError("the miniSEED data is damaged or cut short.", DOWNLOAD_AGAIN)
    if format == "sac" and (stream[0].stats.sac.get("iftype", 1) != 1 or stream[0].stats.sac.get("leven", 1) == 0):
        raise InputError("this SAC file is not an evenly sampled time series.", "Use the waveform itself.")
    return stream


def _is_damage(warning: warnings.WarningMessage) -> bool:
    words = re.search("integrity|end of file|skip|last record|not enough", str(warning.message), re.I)
    return warning.category.__name__ == "InternalMSEEDWarning" and words is not None


def _inventories(document: Document, beside: Sequence[Document], stations: set[str]) -> Iterator[tuple[str, Any]]:
    import obspy

    def candidates() -> Iterator[tuple[str, bytes]]:
        yield from ((other.member, other.data) for other in beside)
        with suppress(OSError):
            for path in sorted(document.file.parent.iterdir()):
                if path.suffix.lower() in (".xml", ".stationxml"):
                    with suppress(InputError):
                        yield path.name, read_bytes(path)

    for name, data in candidates():
        if b"FDSNStationXML" in data[:2000] and any(station.encode() in data for station in stations):
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    inventory = obspy.read_inventory(io.BytesIO(data), format="STATIONXML")
            except Exception as error:
                raise InputError(f"the StationXML file {name} beside it is damaged.", "Download it again.") from error
            yield name, inventory


def _scaled(pieces: list[Any], inventories: list[tuple[str, Any]]) -> tuple[Array, Unit | None, tuple[str, ...], bool]:
    stats = pieces[0].stats
    if len(pieces) > 1:
        problem = f"channel {pieces[0].id} has a gap or an overlap after {stats.npts * stats.delta:g} s."
        raise InputError(problem, "Choose another channel, or download a stretch with no gap.")
    if pieces[0].data.dtype.kind not in "if" or not stats.npts or not np.isfinite(pieces[0].data).all():
        raise InputError(f"channel {pieces[0].id} holds something other than numbers.", "Choose another channel.")
    values = np.asarray(pieces[0].data, dtype=float)
    whole, peak = bool((values == np.round(values)).all()), float(np.abs(values).max())
    unit = parse_unit(_SAC_UNITS.get(stats.get("sac", {}).get("idep"), ""))
    if unit or not (whole or peak > _SMALLEST_COUNTS):
        # Many programs mark SAC data as acceleration but ignore the format's nanometres. Small values give them away.
        return values, unit if peak > 1e4 else None, (), False
    for name, inventory in inventories:
        found = inventory.select(stats.network, stats.station, stats.location, stats.channel, time=stats.starttime)
        for channel in (channel for network in found for station in network for channel in station):
            sensitivity = channel.response.instrument_sensitivity if channel.response else None
            if sensitivity and sensitivity.value and (unit := parse_unit(sensitivity.input_units or "")):
                values, unit, means = _in_ground_units(pieces[0], channel.response, unit)
                note = f"Counts were scaled by the {means} in {name}, and their mean was removed."
                return values, unit, (note,), abs(channel.dip or 0) > 45
    if whole:
        problem = f"the data is in counts, and no StationXML file beside it gives the sensitivity of {pieces[0].id}."
        raise InputError(problem, "Download the station's StationXML, with its response, into the same folder.")
    return values, None, (), False


def _in_ground_units(trace: Any, response: Any, unit: Unit) -> tuple[Array, Unit, str]:
    """The values, their unit, and what gave them. ``unit`` is the one that the sensitivity is stated in.

    That unit says nothing of the sensor: an accelerometer's sensitivity may be stated per metre.
    """
    sensitivity = response.instrument_sensitivity
    counts = np.asarray(trace.data, dtype=float)
    scaled = (counts - counts.mean()) / sensitivity.value
    if unit.quantity == "acceleration":
        return scaled, unit, "sensitivity"  # flat, so there is nothing to remove
    if response.response_stages:
        nyquist_hz = trace.stats.sampling_rate / 2
        trace = trace.copy()
        trace.stats.response = response
        band_hz = (0.02, 0.05, 0.8 * nyquist_hz, 0.9 * nyquist_hz)
        try:
            trace.remove_response(output="ACC", pre_filt=band_hz, water_level=None, taper_fraction=0.01)
        except Exception as error:  # ObsPy raises plain exceptions of many kinds
            raise InputError(f"the response of {trace.id} cannot be used.", "Download its StationXML again.") from error
        return np.asarray(trace.data, dtype=float), Unit("acceleration", 1.0, "m/s2"), "response"
    if trace.stats.channel[1:2] == "N" and sensitivity.frequency:  # SEED's letter for an accelerometer
        order = 1 if unit.quantity == "velocity" else 2
        gain = (2 * np.pi * sensitivity.frequency) ** order * unit.to_si
        return scaled * gain, Unit("acceleration", 1.0, "m/s2"), "sensitivity"
    return scaled, unit, "sensitivity"
