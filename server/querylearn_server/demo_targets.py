"""The public targets of `--demo`. They are toys, and no medical or security advice."""

from querylearn_schemas.protocol.fields import Json

from .backend import Backend
from .oracles import catalogue
from .storage import targets

_SYMPTOMS = ["chest_pain", "short_of_breath", "fever", "cough", "rash", "over_65"]


def _ask(symptom: str, no: int, yes: int) -> Json:
    return {"var": _SYMPTOMS.index(symptom), "low": no, "high": yes}


TRIAGE = {
    "name": "triage",
    "description": "Where a walk-in patient is sent: a decision tree with labels as outputs.",
    "variables": _SYMPTOMS,
    "outputs": {"type": "labels"},
    "concept": {
        "type": "tree",
        "nodes": [
            _ask("chest_pain", 1, 2),
            _ask("fever", 3, 4),
            _ask("short_of_breath", 5, 6),
            _ask("cough", 7, 8),
            _ask("rash", 9, 10),
            _ask("over_65", 11, 12),
            *[{"value": place} for place in ("emergency", "home", "pharmacy", "doctor", "urgent")],
            *[{"value": place} for place in ("urgent", "emergency")],
        ],
    },
}

SHIPPING = {
    "name": "shipping",
    "description": "What a parcel costs to send, by membership, region and weight in kilograms.",
    "inputs": [
        {"name": "member", "type": "boolean"},
        {"name": "region", "type": "category", "values": ["domestic", "europe", "world"]},
        {"name": "weight", "type": "number", "min": 0, "max": 100, "decimals": 1},
    ],
    "outputs": {"type": "numbers"},
    "concept": {
        "type": "list",
        "rules": [
            {"if": {"type": "expr", "expr": condition}, "value": price}
            for condition, price in (
                ("weight > 30", 80),
                ("member & region == domestic", 0),
                ("region == domestic", {"type": "linear", "constant": 4.99, "terms": {"weight": 0.5}}),
                ("region == europe", {"type": "linear", "constant": 9, "terms": {"weight": 1.2}}),
            )
        ],
        "else": {"value": 60},
    },
}

ACCESS = {
    "name": "access",
    "description": "What a user may do with a document: one output bit for each right.",
    "variables": ["signed_in", "owner", "editor", "admin", "published", "locked", "suspended"],
    "outputs": {"type": "bits", "width": 4, "names": ["read", "write", "share", "delete"]},
    "concept": {
        "type": "bits",
        "concepts": [
            {"type": "expr", "expr": rule}
            for rule in (
                "published | signed_in & !suspended & (owner | editor | admin)",
                "signed_in & !suspended & !locked & (owner | editor)",
                "signed_in & !suspended & owner",
                "signed_in & !suspended & (admin | owner & !locked)",
            )
        ],
    },
}

ALARM = {
    "name": "alarm",
    "description": "When a burglar alarm rings: a Boolean formula.",
    "variables": ["armed", "door", "window", "motion", "pet_mode", "smoke"],
    "outputs": {"type": "boolean"},
    "concept": {"type": "expr", "expr": "smoke | armed & (door | window | motion & !pet_mode)"},
}


def install(backend: Backend) -> None:
    """Add the demo's targets, except where a target has the name already."""
    with backend.database.exclusive() as db:
        for target in (SHIPPING, TRIAGE, ACCESS, ALARM):
            if not targets.by_name(db, str(target["name"])):
                catalogue.add(db, catalogue.read_upload(target | {"public": True}))
