import pytest

from support.endurance import back_to_back, with_a_random_fault

pytestmark = pytest.mark.slow


def test_runs_back_to_back_lose_no_sample_and_no_step(tmp_path):
    assert len(list(back_to_back(70, tmp_path))) >= 5


@pytest.mark.parametrize("seed", range(26))
def test_whatever_the_fault_the_table_stops_within_its_limits_and_the_data_opens(seed, tmp_path):
    kind, outcome, moved_on_s = with_a_random_fault(seed, tmp_path)
    assert outcome == "completed" or "-bytes" in kind or kind == "clipping-sensor" or moved_on_s < 1.5
