"""`querylearn token`: who may use a server."""

import click

from .shared import echo_json, echo_table, json_option, server_option


@click.group()
def token() -> None:
    """Create, list and revoke tokens. These need an organiser's token."""


@token.command()
@click.argument("name")
@click.option(
    "--role", type=click.Choice(["participant", "organiser"]), default="participant", show_default=True
)
@server_option
def create(name: str, role: str, url: str) -> None:
    """Create a token for NAME and print it. It is shown this once."""
    import querylearn as ql

    click.echo(ql.Server(url).create_token(name, role)["token"])


@token.command("list")
@server_option
@json_option
def list_tokens(url: str, as_json: bool) -> None:
    """List the tokens, without their secrets."""
    import querylearn as ql

    tokens = ql.Server(url).tokens()
    if as_json:
        echo_json({"tokens": tokens})
    else:
        rows = [[t["id"], t["name"], t["role"], f"{t.get('stored_bytes', 0) / 2**20:.1f}"] for t in tokens]
        echo_table(["id", "name", "role", "MiB"], rows)


@token.command()
@click.argument("token_id", metavar="ID")
@server_option
def revoke(token_id: str, url: str) -> None:
    """Revoke the token with this ID."""
    import querylearn as ql

    ql.Server(url).revoke_token(token_id)
