"""Typed targets for the pages to show."""

from querylearn_server.demo_targets import SHIPPING

PARCELS = {
    "inputs": SHIPPING["inputs"],
    "outputs": {"type": "numbers"},
    "concept": {
        "type": "tree",
        "nodes": [
            {"var": 1, "in": ["domestic"], "low": 1, "high": 2},
            {"var": 2, ">": 20, "low": 3, "high": 4},
            {"var": 0, "low": 5, "high": 6},
            {"value": 12},
            {"value": 30},
            {"value": 4.99},
            {"value": 0},
        ],
    },
}
PARCEL_RULES = """\
if region = "domestic" & member then 0
if region = "domestic" then 4.99
if weight > 20 then 30
else 12"""

EVERY_TYPE = [
    {"name": "member", "type": "boolean"},
    {"name": "insured", "type": "boolean", "optional": True},
    {"name": "size", "type": "category", "values": ["small", "o'clock"], "optional": True},
    {"name": "town", "type": "category", "values": ["Leeds"], "other": True},
    {"name": "serial", "type": "integer", "min": 5},
    {"name": "unit price", "type": "number", "min": -10, "max": -1, "decimals": 2, "optional": True},
    {"name": "ratio", "type": "number"},
    {"name": "shipped", "type": "date", "min": "2024-03-01"},
    {"name": "hour", "type": "time"},
]
