"""The requests that a pupil's browser may make. Each goes through `Door` first."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator
from contextlib import suppress
from functools import lru_cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import (
    FileResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from shaketable.classroom.limits import Allowance, Refused
from shaketable.classroom.reading import FILM, LOGS, Taps
from shaketable.classroom.room import Pupil, Room
from shaketable.classroom.uploads import Uploads

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("X-Content-Type-Options", "nosniff"),
    ("Referrer-Policy", "no-referrer"),
    ("Cache-Control", "no-store"),
]
_PAGE = Path(__file__).parent / "page"
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}  # Windows' registry may say others
_COOKIE = "pupil"
_COOKIE_S = 24 * 3600  # so that it outlives a browser that the phone closes
_ADDRESSES = 1024  # whose allowances are remembered
_HEARTBEAT_S = 5.0
_NO_CODE = "This address needs the class's code. Scan the QR code, or type the whole address that your teacher shows."


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Joining(_Form):
    nickname: str


class _Predicting(_Form):
    number: int
    prediction: str


class _Measuring(_Form):
    group: str
    taps: Taps | None = None


Form = TypeVar("Form", bound=_Form)


class Door:
    """Lets in only requests that carry the code, and no more of them than the limits allow."""

    def __init__(self, app: ASGIApp, room: Room, code: str) -> None:
        self._app = app
        self._room = room
        self._code = code
        limits = room.limits
        self._allowance_at = lru_cache(_ADDRESSES)(lambda address: Allowance(limits.visits_per_s, limits.burst_s))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            app = self._admit(Request(scope))
        except Refused as refusal:
            app = _refuse(None, refusal)
        await app(scope, receive, send)

    def _admit(self, request: Request) -> ASGIApp:
        address = request.client.host if request.client else ""
        self._room.reached |= address != request.scope["server"][0]
        pupil = _sender(self._room, request)
        (pupil.allowance if pupil else self._allowance_at(address)).spend()
        path = request.scope["path"]
        typed = path.removeprefix("/").partition("/")[0]
        if not secrets.compare_digest(_plain(typed), _plain(self._code)):
            raise Refused(HTTPStatus.FORBIDDEN, _NO_CODE)
        return self._app if path.startswith(f"/{self._code}/") else RedirectResponse(f"/{self._code}/")


def _plain(code: str) -> bytes:
    """A code is typed in either case, with or without its dashes."""
    return code.lower().replace("-", "").encode(errors="replace")


def _refuse(request: Request | None, error: Exception) -> Response:
    return PlainTextResponse(str(error), error.status if isinstance(error, Refused) else HTTPStatus.BAD_REQUEST)


class Site:
    """The page, and what it asks for."""

    def __init__(self, room: Room, uploads: Uploads, code: str) -> None:
        self._room = room
        self._uploads = uploads
        self._root = root = f"/{code}/"
        files = {"" if file.suffix == ".html" else file.name: file for file in _PAGE.iterdir()}
        routes = [
            *(Route(root + name, partial(self._file, file)) for name, file in files.items()),
            Route(root + "join", self._join, methods=["POST"]),
            Route(root + "me", self._me),
            Route(root + "events", self._events),
            Route(root + "predict", self._predict, methods=["POST"]),
            Route(root + "files", self._clear, methods=["DELETE"]),
            *(Route(f"{root}files/{kind}", partial(self._receive, kind), methods=["PUT"]) for kind in (FILM, *LOGS)),
            Route(root + "frame", self._frame),
            Route(root + "measure", self._measure, methods=["POST"]),
            Route(root + "reports/{number:int}", self._report),
        ]
        self.app = Starlette(
            routes=routes,
            middleware=[Middleware(Door, room, code)],
            exception_handlers={Refused: _refuse, ClientDisconnect: _refuse},
        )

    async def _file(self, file: Path, request: Request) -> Response:
        return Response(file.read_bytes(), media_type=_MEDIA_TYPES[file.suffix])

    async def _join(self, request: Request) -> Response:
        form = await self._form(request, _Joining)
        pupil = _sender(self._room, request) or self._room.join(form.nickname)
        response = Response()
        response.set_cookie(_COOKIE, pupil.token, _COOKIE_S, path=self._root, httponly=True)
        return response

    async def _me(self, request: Request) -> Response:
        return JSONResponse(self._room.view(self._pupil(request)))

    async def _events(self, request: Request) -> Response:
        return StreamingResponse(self._stream(self._pupil(request)), media_type="text/event-stream")

    async def _stream(self, pupil: Pupil) -> AsyncIterator[str]:
        """Nothing is queued for a slow browser: when it can take more, it gets what is new by then."""
        room = self._room
        pupil.stream = stream = pupil.stream + 1
        room.changed()
        version = sights = 0
        told = ""
        while pupil.token in room.pupils and pupil.stream == stream:
            news = room.news
            events = [_event(sight.kind, sight.data) for sight in room.sights_after(sights)]
            if room.version != version and (view := json.dumps(room.view(pupil))) != told:
                events.append(_event("view", view))
                told = view
            version, sights = room.version, room.sights
            if events:
                yield "".join(events)
            try:
                async with asyncio.timeout(_HEARTBEAT_S):
                    await news.wait()
            except TimeoutError:
                yield _event("heartbeat")
        yield _event("replaced" if pupil.token in room.pupils else "removed")

    async def _predict(self, request: Request) -> Response:
        form = await self._form(request, _Predicting)
        self._room.predict(self._pupil(request), form.number, form.prediction)
        return Response()

    async def _clear(self, request: Request) -> Response:
        self._uploads.clear(self._pupil(request))
        return Response()

    async def _receive(self, kind: str, request: Request) -> Response:
        await self._uploads.receive(self._pupil(request), kind, _stated_bytes(request), self._body(request))
        return Response()

    async def _frame(self, request: Request) -> Response:
        return Response(self._uploads.frame(self._pupil(request)), media_type="image/jpeg")

    async def _measure(self, request: Request) -> Response:
        form = await self._form(request, _Measuring)
        self._uploads.measure(self._pupil(request), form.group, form.taps)
        return Response()

    async def _report(self, request: Request) -> Response:
        number = request.path_params["number"]
        path = await self._uploads.report(self._pupil(request), number)
        return FileResponse(path, media_type="text/html", filename=f"tower-report-{number}.html")

    async def _form(self, request: Request, kind: type[Form]) -> Form:
        if _stated_bytes(request) > self._room.limits.message_bytes:
            raise Refused(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too long.")
        with suppress(ValidationError):
            return kind.model_validate_json(b"".join([chunk async for chunk in self._body(request)]))
        raise Refused(HTTPStatus.BAD_REQUEST, "Something in the form is missing or wrong. Check it, and try again.")

    async def _body(self, request: Request) -> AsyncIterator[bytes]:
        chunks = request.stream()
        try:
            while chunk := await asyncio.wait_for(anext(chunks), self._room.limits.silence_s):
                yield chunk
        except TimeoutError:
            raise Refused(HTTPStatus.REQUEST_TIMEOUT, "The network stalled. Try again.") from None

    def _pupil(self, request: Request) -> Pupil:
        if (pupil := _sender(self._room, request)) is None:
            raise Refused(HTTPStatus.UNAUTHORIZED, "Join the class first.")
        return pupil


def _sender(room: Room, request: Request) -> Pupil | None:
    return room.pupils.get(request.cookies.get(_COOKIE, ""))


def _stated_bytes(request: Request) -> int:
    """The HTTP server holds a body to this length, unless it comes in chunks."""
    if "content-length" not in request.headers or "transfer-encoding" in request.headers:
        raise Refused(HTTPStatus.LENGTH_REQUIRED, "The request must state its length.")
    return int(request.headers["content-length"])


def _event(kind: str, data: str = "null") -> str:
    return f"event: {kind}\ndata: {data}\n\n"
