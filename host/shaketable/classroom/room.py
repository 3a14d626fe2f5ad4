"""The class as the server knows it: who is here, what they predicted, and what there is to watch. No I/O."""

import asyncio
import secrets
from collections import deque
from dataclasses import asdict, dataclass, field, replace
from http import HTTPStatus
from typing import Any

from shaketable.classroom.limits import Allowance, Limits, Refused
from shaketable.classroom.messages import Lock, Measured, Order, Overview, Remove, Sight
from shaketable.classroom.polls import Answer, Poll, Prediction, Question
from shaketable.core.errors import InputError
from shaketable.core.typed import JOINERS, typed_name, typed_number
from shaketable.present.values import ResultTable

_KEPT_SIGHTS = 600  # a minute of a run, for those who come late


@dataclass(eq=False)
class Pupil:
    """One browser that has joined.

    Attributes:
        token: Its cookie.
        stream: The number of its newest stream of events. The older ones end.
        desk: What it is shown of its upload.
        measured: The runs made of its uploads. They are its own: anyone can type a group's name.
    """

    nickname: str
    allowance: Allowance
    token: str = field(default_factory=secrets.token_urlsafe)
    group: str = ""
    stream: int = 0
    desk: dict[str, Any] = field(default_factory=dict)
    measured: list[Measured] = field(default_factory=list)


class Room:
    """All of it belongs to the server's one event loop.

    Attributes:
        pupils: By their tokens.
        version: Goes up with every change but a sight.
        news: Is set, and replaced, whenever there is something to tell.
    """

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.pupils: dict[str, Pupil] = {}
        self.version = 0
        self.news = asyncio.Event()
        self.reached = False
        self._barred: set[str] = set()
        self._polls: list[Poll] = []
        self._standings: ResultTable | None = None
        self._scene: list[tuple[int, Sight]] = []
        self._samples: deque[tuple[int, Sight]] = deque(maxlen=_KEPT_SIGHTS)
        self.sights = 0

    def changed(self) -> None:
        """Have every page brought up to date."""
        self.version += 1
        self._wake()

    def join(self, typed: str) -> Pupil:
        """Seat a pupil under a nickname that nobody else has."""
        nickname = self.name(typed, "a nickname")
        if len(self.pupils) >= self.limits.pupils:
            raise Refused(HTTPStatus.CONFLICT, f"The class is full, at {self.limits.pupils}. Share a neighbour's page.")
        if nickname.casefold() in self._barred | {pupil.nickname.casefold() for pupil in self.pupils.values()}:
            raise Refused(HTTPStatus.CONFLICT, "That nickname is taken. Choose another.")
        pupil = Pupil(nickname, Allowance(self.limits.requests_per_s, self.limits.burst_s))
        self.pupils[pupil.token] = pupil
        self.changed()
        return pupil

    def name(self, typed: str, what: str) -> str:
        """A name that can be shown, or a refusal that asks for ``what``."""
        name = typed_name(typed).strip(JOINERS + " ")
        if not 0 < len(name) <= self.limits.name_letters:
            raise Refused(HTTPStatus.BAD_REQUEST, f"Type {what} of up to {self.limits.name_letters} letters.")
        return name

    def predict(self, pupil: Pupil, number: int, typed: str) -> None:
        """Take or change a prediction for the question of that ``number``."""
        if not self._polls or self._polls[-1].number != number or self._polls[-1].locked:
            raise Refused(HTTPStatus.CONFLICT, "Too late: the answers to that question are locked.")
        poll = self._polls[-1]
        self._polls[-1] = replace(poll, predictions={**poll.predictions, pupil.nickname: _read(poll.question, typed)})
        self.changed()

    def obey(self, order: Order) -> None:
        """Do what the teacher's side says."""
        match order:
            case Sight():
                return self._show(order)
            case Question():
                self._lock()
                self._polls.append(Poll(len(self._polls) + 1, order))
            case Lock():
                self._lock()
            case Answer() if self._polls:
                self._polls[-1] = replace(self._polls[-1], locked=True, answer=order)
            case Remove():
                self._remove(order.nickname)
            case ResultTable():
                self._standings = order
        self.changed()

    def sights_after(self, number: int) -> list[Sight]:
        """What a page lacks that has had the first ``number`` sights."""
        return [sight for each, sight in (*self._scene, *self._samples) if each > number]

    def view(self, pupil: Pupil) -> dict[str, Any]:
        """All that one pupil may know, as plain data."""
        return {
            "nickname": pupil.nickname,
            "group": pupil.group,
            "poll": _poll_view(self._polls[-1], pupil.nickname) if self._polls else None,
            "standings": self._standings and _table_view(self._standings),
            "desk": pupil.desk,
            "measured": [{"table": _table_view(each.table), "notes": each.notes} for each in pupil.measured],
            "limits": {"film": self.limits.film_bytes, "log": self.limits.log_bytes},
        }

    def overview(self) -> Overview:
        """The class, but for its uploads."""
        groups = {pupil.nickname: pupil.group for pupil in self.pupils.values()}
        return Overview(groups, tuple(self._polls), reached=self.reached)

    def _wake(self) -> None:
        self.news.set()
        self.news = asyncio.Event()

    def _lock(self) -> None:
        if self._polls:
            self._polls[-1] = replace(self._polls[-1], locked=True)

    def _remove(self, nickname: str) -> None:
        self._barred.add(nickname.casefold())
        self.pupils = {token: pupil for token, pupil in self.pupils.items() if pupil.nickname != nickname}
        for i, poll in enumerate(self._polls):
            others = {name: prediction for name, prediction in poll.predictions.items() if name != nickname}
            self._polls[i] = replace(poll, predictions=others)

    def _show(self, sight: Sight) -> None:
        self.sights += 1
        if sight.kind == "scene":
            self._scene = [(self.sights, sight)]
            self._samples.clear()
        else:
            self._samples.append((self.sights, sight))
        self._wake()


def _read(question: Question, typed: str) -> Prediction:
    if typed in question.choices:
        return typed
    if question.choices:
        raise Refused(HTTPStatus.BAD_REQUEST, "That is none of the choices.")
    try:
        return float(f"{float(typed_number(typed, question.unit)):z.9f}")  # finer than this, no histogram has a scale
    except InputError as error:
        raise Refused(HTTPStatus.BAD_REQUEST, f"{error.problem} {error.cure}") from None


def _poll_view(poll: Poll, nickname: str) -> dict[str, Any]:
    view = {**asdict(poll.question), "number": poll.number, "locked": poll.locked}
    view["mine"] = poll.predictions.get(nickname)
    if poll.answer is not None:
        view |= {"answer": poll.answer.text, "matched": poll.matched(nickname)}
        view["spread"] = [bar._asdict() for bar in poll.spread]
    return view


def _table_view(table: ResultTable) -> dict[str, Any]:
    return {"title": table.title, "headings": table.headings, "rows": table.texts}
