"""What a newer firmware has mended, for the user of a board that has not been flashed since."""

from collections.abc import Sequence

from shaketable.core.messages import Message
from shaketable.core.terms import FLASH
from shaketable.rig import Channel

RENEW_FIRMWARE = Message("Renew it with ", FLASH, ".")
_ADC_MENDED_IN = (0, 1, 1)


def known_defect(firmware: str, channels: Sequence[Channel]) -> str:
    """What this version, such as "0.1.0", does wrong to a rig with these sensors; or "" if nothing is known."""
    analog = sum(channel.part == "analog" for channel in channels)
    if not analog or tuple(map(int, firmware.split("."))) >= _ADC_MENDED_IN:
        return ""
    if analog == 1:
        return f"The board's firmware, {firmware}, reads an analog sensor at slightly uneven times."
    return (
        f"The board's firmware, {firmware}, now and then gives one analog sensor the reading of another, so their "
        "drifts cannot be trusted."
    )
