"""Checking an attempt or a whole contest, with no trust in the server."""

from .attempts import Audit, Prover, fetch_record, installed_prover, read_record, verify
from .contests import ContestAudit, verify_archive, verify_contest

__all__ = [
    "Audit",
    "ContestAudit",
    "Prover",
    "fetch_record",
    "installed_prover",
    "read_record",
    "verify",
    "verify_archive",
    "verify_contest",
]
