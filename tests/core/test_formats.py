import io
from contextlib import suppress

import numpy as np

from shaketable.core.formats import read_arrays


def test_no_wrong_bit_in_stored_arrays_is_taken_for_a_defect_or_changes_a_value():
    arrays = {"long": np.sin(np.arange(600.0)), "short": np.arange(5)}
    stored = io.BytesIO()
    np.savez_compressed(stored, **arrays)
    sound = stored.getvalue()
    assert read_arrays(io.BytesIO(sound)).keys() == arrays.keys()
    for place in (*range(200), *range(-150, 0)):  # the first array's header, and the index
        for bit in (0, 3, 5):
            damaged = bytearray(sound)
            damaged[place] ^= 1 << bit
            with suppress(ValueError):
                found = read_arrays(io.BytesIO(damaged))
                assert all(np.array_equal(values, arrays[name]) for name, values in found.items())
