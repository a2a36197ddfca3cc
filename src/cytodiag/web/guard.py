"""What every request must pass before any route sees it."""

import hmac
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cytodiag.web.problems import problem

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MOST_UPLOAD_BYTES, MOST_JSON_BYTES = 200_000_000, 20_000_000
UPLOAD_PATHS = ("/api/tables", "/api/models", "/api/images", "/api/predict/table")
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    host: str  # the address listened on
    token: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request = Request(scope)
        answer = self._foreign(request) or self._stranger(request) or _oversized(request)
        return await (answer or self.app)(scope, _bounded(scope, receive), _with_headers(send))

    def _foreign(self, request: Request) -> Response | None:
        """Another site's page can make the user's browser send requests here."""
        host = request.headers.get("host", "").lower()
        name = host if host.endswith("]") else host.rsplit(":", 1)[0]
        # On another address the machine's names are unknown, and the token does this job.
        if self.host in LOOPBACK and name.strip("[]") not in LOOPBACK:
            return problem(403, "This server answers only to 127.0.0.1 and localhost.", "Host")
        own = request.headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        own &= request.headers.get("sec-fetch-site") in (None, "same-origin", "none")
        if request.method not in ("GET", "HEAD") and not own:
            return problem(403, "Requests from other sites are refused.", "Origin")
        return None

    def _stranger(self, request: Request) -> Response | None:
        if self.token is None:
            return None
        # Browsers share cookies between a host's ports, so each server names its own.
        cookie = f"cytodiag-{request.scope['server'][1]}"
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
            response: Response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self.token, httponly=True, samesite="lax")
            return response
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if self._is_token(bearer) or self._is_token(request.cookies.get(cookie, "")):
            return None
        advice = "Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN."
        response = problem(401, f"This server needs its access token. {advice}", "token")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(), str(self.token).encode())


def _limit(scope: Scope) -> int:
    return MOST_UPLOAD_BYTES if scope["path"] in UPLOAD_PATHS else MOST_JSON_BYTES


def _too_large(scope: Scope) -> str:
    return f"The limit is {_limit(scope) / 1e6:g} MB. For more, use cytodiag's command line."


def _oversized(request: Request) -> Response | None:
    if int(request.headers.get("content-length", 0)) > _limit(request.scope):
        return problem(413, _too_large(request.scope), "body")
    return None


def _bounded(scope: Scope, receive: Receive) -> Receive:
    """A body sent in chunks declares no length, so it is counted as it comes."""
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > _limit(scope):
            raise HTTPException(413, _too_large(scope))
        return message

    return counted


def _with_headers(send: Send) -> Send:
    async def headed(message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            for name, value in HEADERS.items():
                headers.setdefault(name, value)
        await send(message)

    return headed
