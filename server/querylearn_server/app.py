"""The Flask application."""

from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask
from werkzeug.middleware.proxy_fix import ProxyFix

from querylearn_schemas.protocol.limits import MAX_BODY_BYTES

from . import pages
from .api import (
    attempts,
    callers,
    contests,
    meta,
    playing,
    problems,
    pruning,
    repairs,
    targets,
    teams,
    tokens,
)
from .api.base import NameConverter, Orjson
from .api.openapi import Api
from .backend import Backend
from .contests import scoring

_API_HEADERS = [("X-Content-Type-Options", "nosniff"), ("Cache-Control", "no-store")]


def create_app(backend: Backend) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["querylearn"] = backend
    backend.solve_listeners.append(scoring.record_solve)
    backend.attempt_details.append(scoring.attempt_details)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.json = Orjson(app)
    app.url_map.converters["name"] = NameConverter
    app.url_map.merge_slashes = False
    app.before_request(callers.identify)
    app.after_request(callers.finish)
    app.register_error_handler(Exception, problems.respond)
    api = Api(app, targets.SCHEMAS | contests.SCHEMAS)
    for resource in (meta, targets, attempts, tokens, pruning, contests, teams, playing, repairs):
        api.register_blueprint(resource.blp)
    app.register_blueprint(pages.blp)
    if proxies := backend.settings.proxies:
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=proxies, x_proto=1)  # type: ignore[method-assign]
    app.wsgi_app = _guarded(app.wsgi_app)  # type: ignore[assignment]
    return app


def _guarded(application: WSGIApplication) -> WSGIApplication:
    """No proxy or browser may keep a reply of the API, or take any reply for another type than it says."""

    def guarded(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        extra = _API_HEADERS if environ["PATH_INFO"].startswith("/v1/") else _API_HEADERS[:1]
        return application(
            environ, lambda status, headers, *more: start_response(status, headers + extra, *more)
        )

    return guarded
