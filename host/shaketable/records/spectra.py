"""A user's own design spectrum: a table of periods and pseudo-accelerations."""

import re
from pathlib import Path

import numpy as np

from shaketable.core.arrays import Array
from shaketable.core.errors import InputError
from shaketable.core.units import G_M_S2
from shaketable.records.documents import open_documents
from shaketable.records.tables.table import read_table
from shaketable.records.trace import naming

_LAYOUT = "Give two columns: the period in seconds, and the pseudo-acceleration in g."
_FREQUENCY = re.compile(r"fr[eé][qc]|hz", re.I)
_PERIOD = re.compile(r"p[eé]r[ií]od|^t(?![a-z])", re.I)
_OTHER_ORDINATE = re.compile(r"(?<![a-z])p?s[dv](?![a-z])|displacement|velocit", re.I)


def read_spectrum(path: Path) -> tuple[Array, Array]:
    """Rising periods in s, and values in g. Headings may make the columns frequencies, or another unit."""
    with naming(path):
        table = read_table(open_documents(path)[0].lines(), in_time=False)
        if table.values.shape[0] < 2 or table.values.shape[1] < 2:
            raise InputError("this is too little for a spectrum.", _LAYOUT)
        named = [bool(_PERIOD.search(each.text) or _FREQUENCY.search(each.text)) for each in table.headings[:2]]
        columns = [1, 0] if named == [False, True] else [0, 1]
        across, up = (table.headings[column] for column in columns)
        if table.values.shape[1] > 2 and not up.text:
            raise InputError("there are more than two columns, and no headings that say what they are.", _LAYOUT)
        if _OTHER_ORDINATE.search(up.text) or (up.unit and up.unit.quantity != "acceleration"):
            raise InputError(f'its column "{up.text}" is no acceleration.', _LAYOUT)
        places, values = table.values[:, columns].T
        by_frequency = bool(_FREQUENCY.search(across.text))
        sound = (places > 0 if by_frequency else places >= 0) & (values > 0) & np.isfinite(places * values)
        if not sound.all():
            line = f"line {table.lines[sound.argmin()]}"
            raise InputError("a period or a value is missing, or is not above zero.", _LAYOUT, place=line)
        steps = np.diff(places)
        if not named[0] and not ((steps > 0).all() or (steps < 0).all()):
            raise InputError("its periods are not in order, so its columns may be mixed up.", _LAYOUT)
        periods_s = 1 / places if by_frequency else places * (across.unit.to_si if across.unit else 1.0)
        order = np.argsort(periods_s, kind="stable")
        return periods_s[order], values[order] * (up.unit.to_si / G_M_S2 if up.unit else 1.0)
