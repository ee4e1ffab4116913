"""`decodelab models`."""

import textwrap
from typing import Annotated

import typer

from engine.core.errors import unknown
from engine.data.ready import FOLDER, cards
from explorer.cli.console import print_json, say
from explorer.cli.flags import AsJson


def models(
    name: Annotated[str | None, typer.Argument(help="Show only this model.")] = None, as_json: AsJson = False
) -> None:
    """The ready models and their cards: data, licence, credit, scores and how each was trained."""
    found = cards()
    if name is not None and name not in found:
        raise unknown("ready model", name, found)
    chosen = [
        {"name": one, "bytes": (FOLDER / f"{one}.model").stat().st_size, **card}
        for one, card in found.items()
        if name in (None, one)
    ]
    if as_json:
        print_json({"models": chosen})
        return
    for card in chosen:
        say(f"{card['name']}  ({card['task']}, {card['bytes'] / 1e6:.1f} MB)")
        entries = [(key, card[key]) for key in ("summary", "scores", "data", "licence", "credit")]
        for key, text in entries + [("command", command) for command in card["commands"]]:
            say(*textwrap.wrap(text, 80, initial_indent=f"  {key:9}", subsequent_indent=" " * 11))
        say("")
