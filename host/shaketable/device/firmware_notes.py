"""What a newer firmware has mended, for the user of a board that has not been flashed since."""

from collections.abc import Sequence

from shaketable.core.messages import Message
from shaketable.core.terms import FLASH
from shaketable.rig import Channel

RENEW_FIRMWARE = Message("Renew it with ", FLASH, ".")
_ADC_MENDED_IN = (0, 1, 1)
_RESET_SEEN_IN = (0, 1, 2)


def known_defect(firmware: str, channels: Sequence[Channel], look_alikes: bool = False) -> str:
    """What this version, such as "0.1.0", does wrong to a rig with these sensors; or "" if nothing is known."""
    analog = sum(channel.part == "analog" for channel in channels)
    version = tuple(map(int, firmware.split(".")))
    if look_alikes and version < _RESET_SEEN_IN:
        return (
            f"The board's firmware, {firmware}, does not notice when a dip in its supply resets a look-alike of the "
            "MPU-6050, which then reads up to eight times too much."
        )
    if not analog or version >= _ADC_MENDED_IN:
        return ""
    if analog == 1:
        return f"The board's firmware, {firmware}, reads an analog sensor at slightly uneven times."
    return (
        f"The board's firmware, {firmware}, now and then gives one analog sensor the reading of another, so their "
        "drifts cannot be trusted."
    )
