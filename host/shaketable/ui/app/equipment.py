"""What a school has, and so which views the window puts first."""

from dataclasses import dataclass

VIEW_TITLES = {
    "shake": "Shake",
    "motion": "Motion",
    "building": "Building",
    "calibrate": "Calibrate",
    "runs": "Runs",
    "lessons": "Lessons",
    "contest": "Contest",
    "pendulum": "Pendulum",
    "setup": "Connect",
}


@dataclass(frozen=True)
class Equipment:
    """One answer to the first start's question.

    Attributes:
        key: What is kept in the settings.
        answer: Its few words.
        about: What can be done with it.
        spare_views: Those that wait under More.
        first_view: Where the answer leads.
        drives: Whether shaketable moves the table. Until such a one is connected, the simulated one stands in.
    """

    key: str
    answer: str = ""
    about: str = ""
    spare_views: tuple[str, ...] = ()
    first_view: str = "shake"
    drives: bool = True


NOTHING = Equipment(
    "nothing",
    "Nothing yet",
    "Shake a simulated building, and teach the lessons with it.",
    spare_views=("pendulum", "setup"),
)
PHONES = Equipment(
    "phones",
    "A camera or phones",
    "Push a table by hand to a metronome, measure the pupils' towers, and hold a contest.",
    spare_views=("motion", "building", "pendulum"),
    drives=False,
)
OWN_TABLE = Equipment(
    "own",
    "A table with a motor, and my own sensors",
    "A crank, a printer or a loudspeaker shakes it. Record with your own Arduino sketch, a logger or phones.",
    spare_views=("pendulum",),
    first_view="setup",
    drives=False,
)
BOARD = Equipment(
    "board",
    "The shaketable board",
    "An Arduino with our firmware plays earthquakes, and reads a sensor on each floor.",
    spare_views=("pendulum",),
    first_view="setup",
)
ANSWERS = (NOTHING, PHONES, OWN_TABLE, BOARD)
UNASKED = Equipment("")  # so nothing is put away


def equipment_called(key: str) -> Equipment:
    """The answer that is kept as ``key``."""
    return next((each for each in ANSWERS if each.key == key), UNASKED)
