"""The review's addresses: the report's own files, the editor's, and what the editor asks."""

import html
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from venule.cohort.editing import ChangedMeanwhileError
from venule.drawing.pictures import jpeg
from venule.errors import UsageError, VenuleError
from venule.review.desk import TILE_PX, Desk
from venule.review.guard import Guard

STATIC = Path(__file__).with_name("static")
ON_DISK = '<script type="module">import "report/disk.js";</script>'
VERDICT_TYPES = {"excluded": bool, "note": str}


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

    def verdict(image: str, revision: int, reviewer: str, changes: dict) -> dict[str, Any]:
        if any(type(value) is not VERDICT_TYPES.get(field) for field, value in changes.items()):
            raise UsageError("a verdict has `excluded`, true or false, and the text of a `note`")
        return desk.verdict(image, revision, reviewer, changes)

    def picture(request: Request) -> Response:
        retina = desk.opened(request.query_params.get("image", "")).analysis.retina
        return Response(jpeg(retina.rgb), media_type="image/jpeg")

    def tile(request: Request) -> Response:
        query = request.query_params
        if not (query.get("column", "").isdecimal() and query.get("row", "").isdecimal()):
            raise UsageError("a tile has a column and a row")
        left, top = int(query["column"]) * TILE_PX, int(query["row"]) * TILE_PX
        rgb = desk.photograph(query.get("image", ""))[top : top + TILE_PX, left : left + TILE_PX]
        if not rgb.size:
            raise HTTPException(404)
        png = cv2.imencode(".png", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1]
        return Response(png.tobytes(), media_type="image/png")

    routes = [
        Route("/", page),
        _call("state", state, mark=int),
        _call("eye", desk.eye, image=str),
        _call("prepare", desk.prepare, image=str),
        _call("outline", desk.outline, image=str, revision=str, edit=dict),
        _call("trial", desk.trial, image=str, revision=str, edit=dict),
        _call("edit", desk.edit, image=str, revision=str, reviewer=str, edit=dict),
        _call("verdict", verdict, image=str, revision=int, reviewer=str, changes=dict),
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
        except (ValueError, KeyError, TypeError, RecursionError):
            arguments = {}
        if any(type(arguments.get(key)) is not kind for key, kind in types.items()):
            raise UsageError(f"expected a JSON object with {', '.join(types)}")
        return JSONResponse(await run_in_threadpool(function, **arguments))

    return Route(f"/api/{name}", endpoint, methods=["POST"])


def _refusal(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), 409 if isinstance(error, ChangedMeanwhileError) else 422)
