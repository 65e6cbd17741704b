"""/v1/targets: the catalogue, and public targets as oracles."""

import secrets
from dataclasses import replace
from typing import Any

from flask import g, request
from marshmallow import fields

from querylearn_schemas.formats.options import ReadOptionsSchema
from querylearn_schemas.formats.reading import read_target
from querylearn_schemas.protocol.bodies import OracleSchema, TargetListSchema, url_name
from querylearn_schemas.protocol.errors import InvalidInput
from querylearn_schemas.protocol.fields import Exactly, Json

from ..contests.organising import is_organiser
from ..oracles import catalogue
from ..oracles.catalogue import GeneratedTargetSchema, NewTargetSchema, Upload
from ..oracles.queries import Query, describe
from ..teacher import Teacher
from .base import KEY_PARAMETER, Blueprint, backend, body, json_body, once, reply
from .callers import needs_organiser
from .queries import add_queries

blp = Blueprint(
    "targets", __name__, url_prefix="/v1/targets", description="Targets. A public one is an oracle."
)


class FileOptionsSchema(ReadOptionsSchema):
    """With any of these, the body is a file."""

    name = url_name()
    filename = fields.String(metadata={"description": "The file's name, whose ending gives the format."})
    public = fields.Boolean(truthy={"true"}, falsy={"false"}, metadata={"description": "Default: false."})


class AddedTargetSchema(OracleSchema):
    report = Exactly(dict, metadata={"description": "What was understood of a file."})


@blp.get("")
@blp.response(200, TargetListSchema)
def list_targets() -> Json:
    """The targets on which the caller could start an attempt; without a token, the public ones"""
    return {"targets": catalogue.listing(backend(), g.caller)}


@blp.post("")
@needs_organiser
@blp.arguments(FileOptionsSchema, location="query")
@blp.doc(
    parameters=[KEY_PARAMETER],
    requestBody=json_body(
        {"oneOf": [{"$ref": f"#/components/schemas/{name}"} for name in ("NewTarget", "GeneratedTarget")]},
        **{"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    ),
)
@blp.response(201, AddedTargetSchema)
def add_target(options: dict[str, Any]) -> Json:
    """Add a target: as JSON, from a generator, or as a file in another format"""
    upload, extra = _read_file(**options) if options else (catalogue.read_upload(body()), {})
    teacher = Teacher(upload.target, solver_seconds=backend().settings.solver_seconds)
    return reply(once(lambda db: describe(teacher, catalogue.add(db, upload)) | extra, exclusive=True), 201)


def _read_file(name: str = "", public: bool = False, **options: Any) -> tuple[Upload, Json]:
    if not name:
        raise InvalidInput("a file's target is named in the query, as in ?name=NAME", "name")
    if request.mimetype == "multipart/form-data":
        raise InvalidInput("send the file itself as the body: curl --data-binary @FILE")
    target, report = read_target(request.get_data(), **options)
    return Upload.of(replace(target, name=name, public=public)), {"report": report.to_json()}


@blp.get("/<name:name>")
@blp.response(200, OracleSchema)
def describe_target(name: str) -> Json:
    """A public target's variables, outputs and limits; for an organiser, a private one's too"""
    return reply(describe(*catalogue.find(backend(), name, private_too=is_organiser(g.caller))))


@blp.delete("/<name:name>")
@needs_organiser
@blp.response(204)
def delete_target(name: str) -> None:
    """Delete a target. Its attempts close and keep their transcripts"""
    catalogue.delete(backend(), name)


def _ask(kind: type[Query], name: str) -> Json:
    teacher, _ = catalogue.find(backend(), name)
    return kind(teacher, body()).answer(secrets.randbits(128)).body


add_queries(blp, "/<name:name>", _ask)

SCHEMAS = {"NewTarget": NewTargetSchema, "GeneratedTarget": GeneratedTargetSchema}
