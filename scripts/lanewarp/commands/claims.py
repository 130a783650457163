"""`lanewarp claims FILE`: a verdict on each claim, with its figures."""

import argparse
import json
import textwrap
from pathlib import Path

from lanewarp import results, text
from lanewarp.claims import Finding, judge

_WIDTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a result of `bench --preset claims` or `full`"
    )
    parser.add_argument("--json", action="store_true", help="print a list of objects, one for each claim")


def _as_json(finding: Finding) -> dict[str, object]:
    return {
        **{key: getattr(finding, key) for key in ("id", "claim", "verdict", "reason", "rule", "why")},
        "evidence": [
            {"label": fact.label, "text": fact.text, **fact.estimate.as_json(), "unit": fact.unit}
            for fact in finding.facts
        ],
        "curves": [
            {
                **{key: getattr(curve, key) for key in ("panel", "name", "side", "unit")},
                "points": [{"at": at, **estimate.as_json()} for at, estimate in curve.points],
            }
            for curve in finding.curves
        ],
    }


def _paragraph(words: str) -> str:
    wrapper = textwrap.TextWrapper(_WIDTH, "  ", "  ", break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(text.printable(words))


def _as_text(finding: Finding) -> str:
    lines = [f"{finding.id}: {finding.verdict}", _paragraph(f'"{finding.claim}"'), _paragraph(finding.reason)]
    if finding.verdict != "not measured":
        lines.append(_paragraph(f"Rule: {finding.rule}"))
    if finding.evidence:
        lines.append(textwrap.indent(text.plain_table(finding.evidence[0], finding.evidence[1:]), "    "))
    return "\n".join(lines)


def run(arguments: argparse.Namespace) -> int:
    result = results.load(arguments.file)
    findings = judge(result)
    if arguments.json:
        print(json.dumps([_as_json(finding) for finding in findings], indent=2, allow_nan=False))
        return 0
    print(text.printable(result.label))
    print("Figures are medians, with their 95% intervals in brackets.")
    for warning in result.warnings:
        print(f"Warning: {text.printable(warning)}")
    for finding in findings:
        print(f"\n{_as_text(finding)}")
    return 0
