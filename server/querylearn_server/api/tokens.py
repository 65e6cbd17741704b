"""/v1/tokens: organisers' and participants' tokens."""

from querylearn_schemas.protocol.bodies import NewTokenSchema, TokenListSchema, TokenSchema
from querylearn_schemas.protocol.error_types import ErrorType
from querylearn_schemas.protocol.fields import Json

from ..errors import Refusal
from ..storage import accounts
from .base import KEY_PARAMETER, Blueprint, backend, once
from .callers import needs_organiser

blp = Blueprint("tokens", __name__, url_prefix="/v1/tokens", description="Tokens outside contests.")


@blp.post("")
@needs_organiser
@blp.arguments(NewTokenSchema)
@blp.doc(parameters=[KEY_PARAMETER])
@blp.response(201, TokenSchema)
def add_token(asked: dict[str, str]) -> Json:
    """Make a token. It is shown only in this reply"""
    return once(lambda db: accounts.add(db, asked["name"], asked["role"]))


@blp.get("")
@needs_organiser
@blp.response(200, TokenListSchema)
def list_tokens() -> Json:
    """The tokens that are in force"""
    with backend().database.read() as db:
        return {"tokens": [account for account in accounts.of_contest(db, None) if not account.disabled]}


@blp.delete("/<name:token_id>")
@needs_organiser
@blp.response(204)
def revoke_token(token_id: str) -> None:
    """Revoke a token"""
    with backend().database.write() as db:
        if not accounts.revoke(db, token_id):
            raise Refusal(ErrorType.NOT_FOUND, "no token has this id")
