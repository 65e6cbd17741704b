"""A price that nobody can explain any more. docs/tutorial-recover.md recovers its rules."""

from typing import Annotated, Literal


def price(
    age: Annotated[int, range(121)],
    zone: Literal["city", "region", "national"],
    km: Annotated[int, range(1, 1001)],
    railcard: bool,
    weekend: bool,
) -> float:
    level = ["city", "region", "national"].index(zone)
    amount, rate = 2.5, 0.0
    if level or km > 400:
        amount, rate = 4, 0.12
    if weekend and level > 2:
        rate /= 2
    if not age >= 6:
        amount = rate = 0
    elif railcard or age // 67:
        amount, rate = (amount - 1, rate * 0.75) if rate else (amount / 2, rate)
    if level == 0:
        rate, amount = 0, min(amount, 1.25 if railcard or age > 66 else 2.5)
    return round(amount + rate * min(km, 600), 2)
