"""Lets a request through only if it has the key, and comes from the review's own page."""

import re
from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since an SSH tunnel may have another at its near end.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")
LARGEST_REQUEST_BYTES = 64_000
SAFETY_HEADERS = {
    "Cache-Control": "no-store",  # patients' photographs stay out of the browser's disk cache
    "Content-Security-Policy": "default-src 'self' data: 'unsafe-inline'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """ASGI middleware.

    The key is the first part of every path, and never a cookie, which a browser would also send
    to other users' servers on the same machine.
    """

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(SAFETY_HEADERS)
            await send(message)

        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self._app)(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        key = scope["path"].removeprefix("/").partition("/")[0]
        if not LOOPBACK_HOST.fullmatch(host):  # as when a web page's name is made to point here
            return PlainTextResponse("This server answers only as 127.0.0.1 or localhost.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403)
        if not compare_digest(key.encode(errors="replace"), self._key.encode()):
            return PlainTextResponse("Use the whole address that venule review printed last.", 403)
        too_large = int(headers.get("content-length", 0)) > LARGEST_REQUEST_BYTES
        if too_large or "transfer-encoding" in headers:
            return PlainTextResponse("The request is too large.", 413)
        return None
