"""Listening for requests."""

import logging
import re
import socket
from typing import Any

import uvicorn

from cytodiag.api.predicting import TrainedModel
from cytodiag.errors import InputError
from cytodiag.web.app import create_app
from cytodiag.web.guard import LOOPBACK
from cytodiag.web.problems import fault_text
from cytodiag.web.storage import ModelFile


class Server:
    """The port is bound on creation, so requests wait until `run` answers them."""

    def __init__(
        self,
        model: TrainedModel | None,
        host: str,
        port: int,
        token: str | None = None,
        name: str | None = None,
    ) -> None:
        """`name` is that of the model's file."""
        _check_access(host, token)
        if model is not None:
            _warm_up(model)
        self._socket = _listen(host, port)
        address = f"[{host}]" if ":" in host else host
        self.url = f"http://{address}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            create_app(ModelFile.of(model, name) if model else None, host, token),
            log_config=_LOGGING,
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        self._uvicorn = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket:
            self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _check_access(host: str, token: str | None) -> None:
    if token is None and host not in LOOPBACK:
        raise InputError(
            f"On {host!r}, other machines could reach patients' data, so an access token is "
            "needed. Set CYTODIAG_TOKEN, for example to the output of: openssl rand -hex 16"
        )
    if token is not None and not re.fullmatch(r"[A-Za-z0-9_-]{16,}", token):
        raise InputError("The token needs at least 16 characters: letters, digits, - and _.")


def _warm_up(model: TrainedModel) -> None:
    """Spare the first request the loading of kernels and libraries."""
    typical = {feature["name"]: feature["typical"] for feature in model.summary["features"]}
    model.predict(typical, explain=True)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _DiscreetFormatter(logging.Formatter):
    def formatException(self, info: Any) -> str:
        return fault_text(info[1])


_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": _DiscreetFormatter}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "loggers": {
        "uvicorn": {"handlers": ["stderr"], "level": "WARNING", "propagate": False},
        "python_multipart": {"level": "CRITICAL"},  # its warnings quote bytes of the upload
    },
}
