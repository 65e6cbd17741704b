"""`querylearn contest`: organising and playing."""

import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from ..learners import DEFAULT
from .learn import NOT_EXACT
from .shared import (
    echo_json,
    echo_table,
    json_option,
    look_here_for,
    pairs,
    server_option,
    together,
    usage_text,
)

if TYPE_CHECKING:
    from ..servers.contest import Contest


@click.group()
def contest() -> None:
    """Create, join and play contests."""


def on_contest(function: Callable[..., None]) -> click.Command:
    """A command whose first argument is a contest's name. The function is given the `Contest`."""

    @wraps(function)
    def command(contest: str, url: str, **options: Any) -> None:
        from ..servers.contest import Contest

        function(Contest(contest, url), **options)

    return contest.command()(click.argument("contest")(server_option(command)))


learner_options = together(
    click.option("--learner", default=DEFAULT, show_default=True, help="A built-in, or module:function."),
    click.option("--option", "options", multiple=True, callback=pairs, metavar="NAME=VALUE"),
    click.option("--problem", "problems", multiple=True, help="Play only this problem."),
)


@contest.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--check", is_flag=True, help="Only check the file.")
@server_option
@json_option
def create(file: Path, check: bool, url: str, as_json: bool) -> None:
    """Create the contest in a TOML FILE. The tokens and the invitation are shown this once."""
    from ..servers.contest import Contest

    _echo_contest(Contest.create(file, url, check=check), as_json)
    if check:
        click.echo("The file is sound. Nothing was created.", err=True)


@contest.command("list")
@server_option
def list_contests(url: str) -> None:
    """List the server's contests."""
    import querylearn as ql

    rows = ql.Server(url).http.get("/v1/contests")["contests"]
    echo_table(
        ["name", "phase", "start", "end"],
        [[c["name"], c["phase"], *map(_time, (c["start"], c["end"]))] for c in rows],
    )


@on_contest
@json_option
def show(contest: "Contest", as_json: bool) -> None:
    """Show a contest's times and problems."""
    _echo_contest(contest.describe(), as_json)


@on_contest
@click.option("--start", help='A time with its offset, "now", or "+2h" from now.')
@click.option("--freeze", help='A time, "now", or "+2h" from the start.')
@click.option("--end", help='A time, "now", or "+2h" from the start.')
@click.option("--invitation/--no-invitation", default=None, help="Make a new code, or withdraw the code.")
def change(contest: "Contest", **changes: Any) -> None:
    """Move a contest's times, or replace its invitation."""
    _echo_contest(contest.change(**{key: value for key, value in changes.items() if value is not None}))


@on_contest
@click.confirmation_option(prompt="Its scores can no longer be read or exported. Delete it?")
def delete(contest: "Contest") -> None:
    """Delete a contest."""
    contest.delete()


@on_contest
@click.argument("team")
@click.option("--invitation", default="", help="The contest's code. An organiser needs none.")
def join(contest: "Contest", team: str, invitation: str) -> None:
    """Enter TEAM and print its token. It is shown this once."""
    click.echo(contest.join(team, invitation)["token"])


@on_contest
def teams(contest: "Contest") -> None:
    """List the teams."""
    rows = [[t["name"], t["role"], "disabled" if t["disabled"] else "", t["id"]] for t in contest.teams()]
    echo_table(["name", "role", "", "id"], rows)


@on_contest
@click.argument("team")
def rotate(contest: "Contest", team: str) -> None:
    """Give TEAM a new token, and print it."""
    click.echo(contest.rotate(team))


@on_contest
@click.argument("team")
@click.option("--undo", is_flag=True, help="Enable it again.")
def disable(contest: "Contest", team: str, undo: bool) -> None:
    """Shut TEAM out and take it off the scoreboard."""
    contest.disable(team, not undo)


@on_contest
@click.argument("problem")
@click.option("--practice", is_flag=True, help="An instance that is not scored.")
def start(contest: "Contest", problem: str, practice: bool) -> None:
    """Start or resume an attempt at PROBLEM, and print its oracle's URL."""
    oracle = contest.start(problem, practice)
    click.echo(f"Commitment: {oracle.info['commitment']}", err=True)
    click.echo(oracle.url)


@on_contest
@learner_options
@click.option("--practice", is_flag=True, help="Play one practice instance of each problem.")
@click.option("--give-up", is_flag=True, help="Abandon an instance that the learner fails on, and go on.")
def play(contest: "Contest", **settings: Any) -> None:
    """Run a learner through every instance that your team has left. Run it again to resume.

    The exit status is 3 if an instance was not solved.
    """
    _play(contest, **settings)


@on_contest
@learner_options
def baseline(contest: "Contest", **settings: Any) -> None:
    """Enter a learner as an unranked baseline, and play it. This may be done before the start."""
    _play(contest.baseline(f"baseline {settings['learner']}"), give_up=True, **settings)


@on_contest
@json_option
def scores(contest: "Contest", as_json: bool) -> None:
    """Show the scoreboard."""
    board = contest.scoreboard()
    if as_json:
        return echo_json(board)
    if board["frozen"]:
        click.echo(f"Frozen since {_time(board['as_of'])}", err=True)
    rows = [
        [team["rank"] or "", team["name"], team["solved"], f"{team['score']:.1f}"]
        + [f"{n} at {cost:,.0f}" if n else "" for n, cost in zip(team["solves"], team["costs"], strict=True)]
        for team in board["teams"]
    ]
    return echo_table(["rank", "team", "solved", "score", *board["problems"]], rows)


@on_contest
@click.option(
    "--format",
    type=click.Choice(["json", "scores-csv", "attempts-csv"]),
    help="By default, by the file's ending.",
)
@click.option("--output", "-o", type=click.File("wb", lazy=True), default="-")
def export(contest: "Contest", format: str | None, output: BinaryIO) -> None:
    """Export the scores, and the attempts that they derive from."""
    is_csv = str(getattr(output, "name", "")).lower().endswith(".csv")
    data = contest.export(format or ("scores-csv" if is_csv else "json"))
    output.write(data)


def _play(contest: "Contest", learner: str, options: dict[str, Any], **settings: Any) -> None:
    look_here_for(learner)
    played = unsolved = 0
    for problem, attempt, _, why in contest.play(learner, **(options | settings)):
        solved = "solved" in attempt
        outcome = "solved" if solved else f"{attempt['status']}, not solved ({why})"
        click.echo(
            f"{problem} {attempt.get('number', 'practice')}: {outcome}; {usage_text(attempt['usage'])}"
        )
        click.echo(f"  {contest.attempt_url(attempt['id'])}  commitment {attempt['commitment']}")
        if attempt["status"] == "open" and not attempt["practice"]:
            click.echo("  Play again to resume it, or with --give-up to go on to the next instance.")
        played, unsolved = played + 1, unsolved + (not solved)
    click.echo(f"Solved {played - unsolved} of {played}." if played else "There is nothing left to play.")
    sys.exit(NOT_EXACT if unsolved else 0)


def _echo_contest(contest: dict[str, Any], as_json: bool = False) -> None:
    if as_json:
        echo_json(contest)
        return
    times = ", ".join(
        f"{field} {_time(contest[field])}" for field in ("start", "freeze", "end") if contest[field]
    )
    click.echo(f"{contest['name']}: {contest['title']} ({contest['phase']})\n{times}\n")
    rows = [
        [p["name"], p["variables"], p["outputs"]["type"], p["instances"], " ".join(p["queries"]), _budget(p)]
        for p in contest["problems"]
    ]
    echo_table(["problem", "variables", "outputs", "instances", "queries", "budget"], rows)
    if contest.get("teams"):
        click.echo()
        echo_table(["team", "token"], [[team["name"], team["token"]] for team in contest["teams"]])
    if "invitation" in contest:
        click.echo(f"\nInvitation: {contest['invitation']}")


def _budget(problem: dict[str, Any]) -> str:
    return ", ".join(f"{most:,} {kind}" for kind, most in problem["budget"].items()) or "none"


def _time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds).astimezone():%Y-%m-%d %H:%M %Z}"
