import json
import pickle

from shaketable.core.levels import DAMPER, RAFT, TABLE, Level


def test_a_level_is_stored_and_compared_as_its_name():
    level = Level.of_floor(12)
    assert level == "floor12"
    assert json.dumps({level: [TABLE]}) == '{"floor12": ["table"]}'
    assert pickle.loads(pickle.dumps(level)).floor == 12


def test_only_floors_have_numbers():
    assert [Level(name).floor for name in ("table", "raft", "floor3", "floor0", "damper")] == [
        None,
        None,
        3,
        None,
        None,
    ]
    assert [Level("floor3").label, RAFT.label] == ["floor 3", "raft"]


def test_levels_sort_from_the_table_upward():
    upward = [TABLE, RAFT, Level("floor2"), Level("floor10"), DAMPER]
    shuffled = [upward[index] for index in (3, 4, 1, 2, 0)]
    assert sorted(shuffled, key=lambda level: level.rank) == upward
