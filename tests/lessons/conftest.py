import pytest

from shaketable.device.link.controller import Controller
from shaketable.device.wire.codes import Command


@pytest.fixture(autouse=True)
def _no_homing(monkeypatch):
    """Each new building homes the simulated table for six seconds, which has its own tests and changes no result."""
    monkeypatch.setattr(Controller, "home", lambda self: self.command(Command.CENTRE))
