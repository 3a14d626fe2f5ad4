"""Telling each document's format from its contents, and choosing among the documents of an archive."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from shaketable.core.errors import InputError
from shaketable.records.documents import Document, open_documents
from shaketable.records.providers import cosmos, csmip, esm, geonet, knet, peer, seismic, smc
from shaketable.records.tables import columns
from shaketable.records.trace import NotAMotion, Trace, naming

_Lines = Sequence[str]
# COSMOS and GeoNet come before CSMIP, whose first words they share.
_TEXT_FORMATS: tuple[tuple[Callable[[_Lines], bool], Callable[[_Lines], list[Trace]]], ...] = (
    (cosmos.matches, cosmos.read),
    (geonet.matches, geonet.read),
    (csmip.matches, csmip.read),
    (smc.matches, smc.read),
    (esm.matches, esm.read),
    (knet.matches, knet.read),
    (peer.matches, peer.read),
)


def read_traces(path: Path, channel_given: bool) -> list[Trace]:
    """Every channel of a file. Of an archive: those in a provider's format or, failing any, its tables."""
    documents = open_documents(path)
    traces: list[Trace] = []
    tables: list[tuple[Document, list[str]]] = []
    passed_over: list[InputError] = []
    for document in documents:
        with naming(document.where):
            if seismic.matches(document.data):
                traces += _labelled(seismic.read(document, documents), document, documents)
                continue
        try:
            with naming(document.where):
                lines = document.lines()
        except InputError as error:
            passed_over.append(error)
            continue
        reader = provider_reader(lines)
        if reader is None:
            tables.append((document, lines))
            continue
        try:
            with naming(document.where):
                traces += _labelled(reader(lines), document, documents)
        except NotAMotion as error:
            passed_over.append(error)
    if traces:
        return _best(traces)
    # Whatever is wrong with the largest table matters most: the small ones are notes and metadata.
    largest = max((document for document, _ in tables), key=lambda document: len(document.data), default=None)
    for document, lines in tables:
        try:
            with naming(document.where):
                if "meta" not in PurePosixPath(document.member).parts[:-1]:
                    traces += _labelled(columns.read(lines, channel_given), document, documents)
        except InputError as error:
            if document is largest:
                raise
            passed_over.append(error)
    if not traces:
        raise passed_over[0] if passed_over else InputError("it holds no record.", "Check that it is the right file.")
    return [trace for trace in traces if trace.fault or len(trace.values) > 1] or traces


def provider_reader(lines: _Lines) -> Callable[[_Lines], list[Trace]] | None:
    return next((read for matches, read in _TEXT_FORMATS if matches(lines)), None)


def _labelled(traces: list[Trace], document: Document, documents: list[Document]) -> list[Trace]:
    if len(documents) == 1:
        return traces
    name = PurePosixPath(document.member).name
    return [replace(trace, label=f"{name} {trace.label}".strip()) for trace in traces]


def _best(traces: list[Trace]) -> list[Trace]:
    """Providers send one motion several times over. Keep the corrected accelerations, if there are any."""
    traces = [trace for trace in traces if not trace.unit or trace.unit.quantity == "acceleration"] or traces
    return [trace for trace in traces if not trace.raw] or traces
