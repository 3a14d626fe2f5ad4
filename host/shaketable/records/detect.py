"""Telling each document's format from its contents, and gathering the channels of an archive."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

import numpy as np

from shaketable.core.errors import InputError
from shaketable.records.documents import Document, open_documents
from shaketable.records.options import Given
from shaketable.records.providers import caltech, cosmos, esm, geonet, keyed, knet, peer, seismic, smc
from shaketable.records.tables import channels
from shaketable.records.tables.headings import Heading
from shaketable.records.tables.table import DataTable
from shaketable.records.trace import NotAMotion, Trace, naming
from shaketable.signals.gaps import along_lines

# COSMOS and GeoNet come before the Caltech layout, whose first words they share.
_TEXT_FORMATS = (cosmos, geonet, caltech, smc, esm, knet, keyed, peer)
PROVIDER = "record"


def read_traces(path: Path, channel_given: bool, columns: str | None, given: Given) -> list[Trace]:
    """Every channel of a file. Of an archive: those in a provider's format or, failing any, its tables."""
    documents = open_documents(path)
    traces, tables, passed_over = provider_traces(documents)
    if traces:
        return traces
    read_bytes = 0
    failed: list[tuple[Document, InputError]] = []
    for document, lines in tables:
        if "meta" in PurePosixPath(document.member).parts[:-1]:
            continue
        try:
            with naming(document.where):
                traces += _labelled(channels.read(lines, channel_given, columns, given), document, documents)
            read_bytes = max(read_bytes, len(document.data))
        except InputError as error:
            failed.append((document, error))
    # A table that is far smaller than another holds notes or metadata.
    failed = sorted(
        (pair for pair in failed if len(pair[0].data) > read_bytes / 4), key=lambda pair: -len(pair[0].data)
    )
    if failed and len(failed[0][0].data) > 4 * read_bytes:
        raise failed[0][1]
    if not traces:
        raise passed_over[0] if passed_over else InputError("it holds no record.", "Check that it is the right file.")
    traces = [trace for trace in traces if trace.fault or len(trace.values) > 1] or traces
    return _noting(traces, [error for _, error in failed] + [d.fault for d in documents if d.fault])


def provider_traces(
    documents: list[Document],
) -> tuple[list[Trace], list[tuple[Document, list[str]]], list[InputError]]:
    """The channels in providers' formats, the other documents that are text, and why the rest were passed over.

    Providers send one motion several times over, so the corrected accelerations come first.
    """
    traces: list[Trace] = []
    tables: list[tuple[Document, list[str]]] = []
    passed_over: list[InputError] = []
    damaged: list[InputError] = []
    for document in documents:
        is_record = seismic.matches(document.data)
        try:
            with naming(document.where):
                if is_record:
                    traces += _labelled(seismic.read(document, documents), document, documents)
                    continue
                lines = document.lines()
                reader = next((module.read for module in _TEXT_FORMATS if module.matches(lines)), None)
                is_record = reader is not None
                if reader is None:
                    tables.append((document, lines))
                else:
                    traces += _labelled(reader(lines), document, documents)
        except InputError as error:
            is_damage = is_record and not isinstance(error, NotAMotion)
            (damaged if is_damage else passed_over).append(error)
    if damaged and not traces:
        raise damaged[0]
    traces.sort(key=lambda trace: (bool(trace.unit and trace.unit.quantity != "acceleration"), trace.raw))
    return _noting(traces, damaged + [document.fault for document in documents if document.fault]), tables, passed_over


def as_table(traces: Sequence[Trace]) -> DataTable:
    """A provider's channels side by side, each in the column of its number."""
    step_s = min((trace.dt_s for trace in traces if trace.dt_s), default=1.0)
    columns = []
    headings = []
    for trace in traces:
        own = trace.values
        if trace.dt_s and trace.dt_s != step_s and len(own):
            own = along_lines(np.arange(len(own), dtype=float) * trace.dt_s, own, step_s)
        columns.append(own)
        quantity = trace.unit.quantity if trace.unit else None
        # A building's "1st floor" may be its ground, so a provider's words never place a sensor.
        headings.append(
            Heading(trace.full_label, f"channel {len(columns)}", "other" if trace.fault else quantity, trace.unit)
        )
    values = np.full((max(2, *map(len, columns)), len(columns)), np.nan)
    for index, own in enumerate(columns):
        values[: len(own), index] = own
    titles = (f"dt = {step_s!r}",) if any(trace.dt_s for trace in traces) else ()
    notes = tuple(dict.fromkeys(note for trace in traces for note in trace.notes))
    lines = np.arange(1, len(values) + 1)
    return DataTable(values, lines, tuple(headings), tuple(range(len(traces))), titles, notes, logger=PROVIDER)


def _labelled(traces: list[Trace], document: Document, documents: list[Document]) -> list[Trace]:
    if len(documents) == 1:
        return traces
    return [replace(trace, member=PurePosixPath(document.member).name) for trace in traces]


def _noting(traces: list[Trace], errors: list[InputError]) -> list[Trace]:
    notes = tuple(f"Left out {error.file}: " + error.problem for error in errors[:5])
    return [replace(trace, notes=(*trace.notes, *notes)) for trace in traces]
