"""The review's addresses: the report's own files, the editor's, and what the editor asks."""

import html
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from venule.cohort.editing import ChangedMeanwhileError
from venule.drawing.pictures import jpeg
from venule.errors import UsageError, VenuleError
from venule.review import pictures
from venule.review.desk import Desk
from venule.review.guard import Guard

STATIC = Path(__file__).with_name("static")
ON_DISK = '<script type="module">import "report/disk.js";</script>'


def make_app(desk: Desk, key: str, reviewer: str) -> Starlette:
    """The application that serves a desk under /`key`/. `reviewer` is each new tab's name."""
    report = desk.out / "report"

    def page(_: Request) -> Response:
        name = f'<meta name="reviewer" content="{html.escape(reviewer)}">\n'
        editor = name + (STATIC / "editor.html").read_text("utf-8")
        before, _disk, after = (report / "index.html").read_text("utf-8").rpartition(ON_DISK)
        return HTMLResponse(before + editor + after)

    def state(mark: int) -> dict[str, Any]:
        with (report / "index.html").open(encoding="utf-8") as file:
            build = re.search(r"build-\w+", file.read(2000))
        return desk.state(mark) | {"build": build and build[0]}

    def picture(request: Request) -> Response:
        query = request.query_params
        retina = desk.opened(query.get("image", "")).analysis.retina
        rgb = (
            pictures.enhanced(retina.rgb, retina.frame, retina)
            if "enhanced" in query
            else retina.rgb
        )
        return Response(jpeg(rgb), media_type="image/jpeg")

    def tile(request: Request) -> Response:
        query = request.query_params
        image, column, row = (query.get(name, "") for name in ("image", "column", "row"))
        if not re.fullmatch(r"\d{1,4} \d{1,4}", f"{column} {row}"):
            raise UsageError("a tile has a column and a row")
        rgb, frame = pictures.tile(desk.photograph(image), int(column), int(row))
        if "enhanced" in query:
            rgb = pictures.enhanced(rgb, frame, desk.opened(image).analysis.retina)
        return Response(pictures.png(rgb), media_type="image/png")

    routes = [
        Route("/", page),
        _call("state", state, mark=int),
        _call("eye", desk.eye, image=str),
        _call("prepare", desk.prepare, image=str),
        _call("outline", desk.outline, image=str, revision=str, edit=dict),
        _call("trial", desk.trial, image=str, revision=str, edit=dict),
        _call("edit", desk.edit, image=str, revision=str, reviewer=str, edit=dict),
        _call(
            "verdict",
            desk.verdict,
            image=str,
            photograph=str,
            revision=int,
            reviewer=str,
            changes=dict,
        ),
        Route("/api/picture", picture),
        Route("/api/tile", tile),
        Mount("/review", StaticFiles(directory=STATIC)),
        Mount("/", StaticFiles(directory=report)),  # which follows no link out of its folder
    ]
    return Starlette(
        routes=[Mount(f"/{key}", routes=routes)],
        middleware=[Middleware(Guard, key=key)],
        exception_handlers={VenuleError: _refusal},
    )


def _call(name: str, function: Callable[..., Any], **types: type) -> Route:
    """A function as POST /api/`name`, with arguments of these types from a JSON object."""

    async def endpoint(request: Request) -> Response:
        try:
            body = await request.json()
            arguments = {key: body[key] for key in types}
            JSONResponse(arguments)  # which refuses what is not finite, and broken text
        except ValueError, KeyError, TypeError, RecursionError:
            arguments = {}
        if any(type(arguments.get(key)) is not kind for key, kind in types.items()):
            raise UsageError(f"expected a JSON object with {', '.join(types)}")
        return JSONResponse(await run_in_threadpool(function, **arguments))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 409 if isinstance(error, ChangedMeanwhileError) else 422)
