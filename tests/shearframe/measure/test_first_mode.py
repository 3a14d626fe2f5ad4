import numpy as np
import pytest

from shearframe.measure.first_mode import first_mode

TIME_S = np.arange(2000) / 200
RINGING = np.exp(-0.02 * 2 * np.pi * 3 * TIME_S) * np.sin(2 * np.pi * 3 * TIME_S)


@pytest.mark.filterwarnings("error")
def test_a_sensor_that_reads_nothing_gives_no_numpy_warning():
    assert first_mode(RINGING, np.zeros_like(RINGING), 200) is None
    assert first_mode(np.zeros_like(RINGING), RINGING, 200).frequency_hz == pytest.approx(3, rel=0.01)
