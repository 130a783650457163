"""The parser of every Python command's options."""

import argparse
from typing import Any

from lanewarp.terminal import say


def warn_of_second_value(name: str, first: object, second: object) -> None:
    """The last one counts, since scripts put their own options after their defaults."""
    say(f"warning: {name} takes one value and is given twice, so '{second}' counts and '{first}' does not")


class _Store(argparse.Action):
    """argparse would keep the last of two values, and say nothing of the first."""

    _given_in: argparse.Namespace | None = None

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        if self._given_in is namespace and (first := getattr(namespace, self.dest)) != values:
            self.replace(first, values)
        self._given_in = namespace
        setattr(namespace, self.dest, values)

    def replace(self, first: object, second: object) -> None:
        warn_of_second_value(self.option_strings[0], first, second)


class StoreOnce(_Store):
    """For an option whose second value would be a second question."""

    def replace(self, first: object, second: object) -> None:
        raise argparse.ArgumentError(
            self, f"is given twice, as '{first}' and '{second}'; ask for each in turn"
        )


class Parser(argparse.ArgumentParser):
    """Drops no value in silence, and nor do its subcommands' parsers."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        for action in (None, "store"):
            self.register("action", action, _Store)
