from contextlib import ExitStack

import pytest

from shaketable.classroom.invitation import Invitation
from shaketable.classroom.limits import Limits
from support.classroom import LOOPBACK


@pytest.fixture(scope="session")
def shared_class(tmp_path_factory):
    """One server and its workers for every test that can share them, since workers take seconds to start."""
    with Invitation(LOOPBACK, 0, parent=tmp_path_factory.mktemp("class")) as invitation:
        yield invitation


@pytest.fixture
def invite(tmp_path):
    """Invites a class of the test's own, under the limits that it names."""
    with ExitStack() as stack:
        yield lambda **limits: stack.enter_context(Invitation(LOOPBACK, 0, parent=tmp_path, limits=Limits(**limits)))
