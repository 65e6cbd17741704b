"""The RFC 9457 problem types of the protocol. A client tells errors apart by `type`, which never changes."""

from enum import Enum

_PREFIX = "urn:querylearn:"


class ErrorType(Enum):
    MALFORMED = "malformed", 400, "The request cannot be read"
    UNAUTHORIZED = "unauthorized", 401, "A valid token is needed"
    FORBIDDEN = "forbidden", 403, "This token may not do that"
    BUDGET_EXCEEDED = "budget-exceeded", 403, "The budget does not cover this request"
    QUOTA_EXCEEDED = "quota-exceeded", 403, "This token has stored as much as it may"
    UNSUPPORTED_QUERY = "unsupported-query", 403, "This oracle does not answer that kind of query"
    CLOSED = "closed", 403, "This attempt or contest is not open"
    NOT_FOUND = "not-found", 404, "Not found"
    METHOD_NOT_ALLOWED = "method-not-allowed", 405, "This route does not take that method"
    CONFLICT = "conflict", 409, "The request conflicts with what is stored"
    LIMIT_EXCEEDED = "limit-exceeded", 413, "The request is past a published limit"
    INVALID_INPUT = "invalid-input", 422, "A field is not valid"
    KEY_REUSED = "idempotency-key-reused", 422, "This Idempotency-Key was used with another request"
    UNDECIDED = "undecided", 422, "The solver could not decide the query"
    RATE_LIMITED = "rate-limited", 429, "Too many requests"
    INTERNAL = "internal", 500, "The server failed"
    UNAVAILABLE = "unavailable", 503, "The server cannot store the answer at present"

    def __init__(self, slug: str, status: int, title: str) -> None:
        self.type, self.status, self.title = _PREFIX + slug, status, title
