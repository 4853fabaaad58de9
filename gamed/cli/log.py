"""`gamed log`, which prints an author's own log of a match."""

from pathlib import Path
from urllib.parse import quote, urlsplit

import click

from gamed.cli.options import json_option
from gamed.cli.output import print_json
from gamed.cli.web_client import WebClient, token_file_option, with_web_client
from gamed.core.seat_log import log_lines


@click.command("log")
@with_web_client
@click.argument("match", required=False)
@token_file_option
@click.option("--seat", type=int, help="Which of your two seats, after you challenged yourself.")
@json_option
def log_command(
    client: WebClient, match: str | None, token_file: Path | None, seat: int | None, as_json: bool
) -> None:
    """Print your bot's stderr in a match, with the lines that it was sent and answered.

    URL is the tournament's page, and MATCH is an id or the address of the match's page. With no
    MATCH, it is the match at URL, or else your latest in the tournament.
    """
    client.log_in(token_file)
    match_id = urlsplit(match).path.rstrip("/").rpartition("/")[2] if match else client.match_id
    query = "" if seat is None else f"?seat={seat}"
    log = client.get(f"/api/matches/{quote(match_id or _latest_match(client), safe='')}/log{query}")
    if as_json:
        print_json(log)
    else:
        click.echo(f"Match {log['match']}, seat {log['seat']}")
        click.echo("\n".join(log_lines(log)))


def _latest_match(client: WebClient) -> str:
    name = client.get(f"/api/tournaments/{client.tournament}/submissions")["name"]
    query = f"arena={client.tournament}&player={quote(name, safe='')}&status=finished&limit=1"
    for match in client.get(f"/api/matches?{query}")["matches"]:
        return str(match["id"])
    raise click.ClickException("your bot has played no match yet")
