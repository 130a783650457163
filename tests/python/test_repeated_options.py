"""No command keeps one of two values in silence."""

import argparse
import contextlib
import importlib
import json

import pytest

from lanewarp import cli
from lanewarp.trying import request
from machines import gather_times
from synthetic import make_document, write


def accepted_by(convert):
    for value in ("2", "3", "svg", "pdf"):
        with contextlib.suppress(argparse.ArgumentTypeError, ValueError):
            convert(value)
            yield value


def options_with_one_value():
    """Of every command, as plain argparse sees them."""
    for command in cli.COMMANDS:
        parser = argparse.ArgumentParser()
        importlib.import_module(f"lanewarp.commands.{command}").add_arguments(parser)
        for action in parser._actions:
            if action.option_strings and isinstance(action, argparse._StoreAction):
                yield (
                    command,
                    action.option_strings[0],
                    list(action.choices or accepted_by(action.type or str))[:2],
                )


@pytest.fixture
def advise(tmp_path, capsys):
    """The answer, and the warnings."""

    def ask(options):
        path = write(tmp_path / "run.json", make_document(gather_times()))
        assert cli.main(["advise", str(path), "--size=5e6", "--json", *options.split()]) == 0
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    return ask


def test_every_option_says_that_it_is_given_twice(capsys):
    options = list(options_with_one_value())
    assert ("compare", "--filter", ["2", "3"]) in options
    for command, option, (first, second) in options:
        with pytest.raises(SystemExit):
            cli.main([command, option, first, f"{option}={second}", "--help"])
        assert f"{option} takes one value and is given twice" in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--function", "--tolerance"])
def test_so_do_those_of_try(option, capsys):
    request.parse([option, "1", option, "2"])
    assert "'2' counts and '1' does not" in capsys.readouterr().err


def test_a_second_workload_is_refused(advise, capsys):
    with pytest.raises(SystemExit, match="2"):
        advise("--workload add --workload gather")
    assert "--workload: is given twice, as 'add' and 'gather'" in capsys.readouterr().err


@pytest.mark.parametrize(
    "first", ["--axis pattern=sequential", "--pattern sequential", "--size 8 --size 5e6 --pattern sequential"]
)
def test_the_last_value_counts_however_an_axis_is_given(advise, first):
    answer, warned = advise(f"{first} --axis pattern=random")
    assert (answer["size"], answer["axes"]["pattern"]) == (5e6, "random")
    assert "'random' counts and 'sequential' does not" in warned


def test_the_same_value_may_be_repeated_and_a_list_adds_up(advise):
    answer, warned = advise("--workload gather --workload gather --resident table --resident indices")
    assert (answer["resident"], warned) == (["table", "indices"], "")
