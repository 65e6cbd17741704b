"""/v1/tokens: organisers' and participants' tokens."""

from querylearn_schemas.protocol.bodies import HolderSchema, NewTokenSchema, TokenListSchema, TokenSchema
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.fields import Json

from ..errors import Refusal
from ..storage import accounts
from .base import KEY_PARAMETER, Blueprint, backend, once
from .callers import caller, needs_organiser, needs_token

blp = Blueprint(
    "tokens", __name__, url_prefix="/v1", description="Tokens outside contests, and who holds one."
)


@blp.post("/tokens")
@needs_organiser
@blp.arguments(NewTokenSchema)
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(201, TokenSchema)
def add_token(asked: dict[str, str]) -> Json:
    """Make a token. It is shown only in this reply"""
    return once(lambda db: accounts.add(db, asked["name"], asked["role"]))


@blp.get("/tokens")
@needs_organiser
@blp.response(200, TokenListSchema)
def list_tokens() -> Json:
    """The tokens that are in force"""
    with backend().database.read() as db:
        return {"tokens": [account for account in accounts.of_contest(db, None) if not account.disabled]}


@blp.delete("/tokens/<name:token_id>")
@needs_organiser
@blp.response(204)
def revoke_token(token_id: str) -> None:
    """Revoke a token"""
    with backend().database.write() as db:
        if not accounts.revoke(db, token_id):
            raise Refusal(ErrorType.NOT_FOUND, "no token has this id")


@blp.get("/me")
@needs_token
@blp.response(200, HolderSchema)
def me() -> Json:
    """Who holds this token"""
    with backend().database.read() as db:
        contest = accounts.contest_name(db, holder := caller())
    return holder.public() | {"stored_bytes": holder.stored} | ({"contest": contest} if contest else {})
