"""Puts round a user's text the C interface that the program loads. files/adapter.h has what it uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from lanewarp.trying.analysis import Number, Parameter
from lanewarp.trying.texts import FILES, line_mark

# Opens the arguments of a call that may not compile.
_OPENING = "( "


@dataclass(frozen=True)
class Offer:
    """A workload in one type, and the calls by which a text might have it. The first that compiles stands."""

    workload: str
    type: str
    calls: Sequence[str]


def _spelling(value: Number, language: str) -> str:
    return "bool" if value.spelling == "_Bool" and language != "c" else value.spelling


def number(place: int, value: Number, language: str) -> str:
    held = f"lanewarp_numbers[{place}].lanewarp_{'real' if value.is_real else 'integer'}"
    if not value.spelling:
        return held if language == "c" else f"lanewarp_enum{{{held}}}"
    return f"({_spelling(value, language)}){held}"


def array(place: int, parameter: Parameter, language: str) -> str:
    """Typed wherever the type needs no declaration, so that a version of another type does not compile."""
    held, element = f"lanewarp_arrays[{place}]", parameter.numbers[0]
    if parameter.kind == "reference":
        return f"lanewarp_reference{{{held}}}"
    if parameter.is_struct or not element.spelling or len(parameter.dimensions) > 1:
        return held if language == "c" else f"lanewarp_pointer{{{held}}}"
    return f"({_spelling(element, language)}*){held}"


def calls(
    name: str, arguments: Sequence[str], result: tuple[int, Parameter] | None, language: str
) -> list[str]:
    """A function may return its result, or store it through a last pointer. `language` may be `cuda`."""
    stream = ["(cudaStream_t)lanewarp_stream"] if language == "cuda" else []

    def call(*more: str) -> str:
        return f"{name}{_OPENING}{', '.join([*arguments, *more, *stream])})"

    if result is None:
        return [call()]
    place, returned = result
    element = returned.numbers[0]
    type = "" if returned.is_struct or not element.spelling else _spelling(element, language)
    store, cast = (
        ("lanewarp_store", type and f"({type})") if language == "c" else (f"lanewarp_store<{type}>", "")
    )
    return [
        f"{store}{_OPENING}lanewarp_arrays[{place}], lanewarp_stream, {cast}{call()})",
        call(array(place, replace(returned, kind="pointer"), language)),
    ]


def _body(call: str, language: str) -> str:
    guarded = f'try {{ {call}; }} catch (...) {{ return "it threw an exception"; }}'
    return f"{{ {f'{call};' if language == 'c' else guarded} return lanewarp_status(); }}"


def _certain(name: str, offer: Offer, language: str) -> str:
    return (
        f"static const char* {name}_call(LANEWARP_PARAMETERS) {_body(offer.calls[0], language)}\n"
        f"static lanewarp_call {name}(void) {{ return {name}_call; }}\n"
    )


def _possible(name: str, offer: Offer, language: str) -> str:
    """Only a call that depends on a template's parameter may fail to compile, so each gets an empty pack."""
    lines = [f"template <class... lanewarp_none> static lanewarp_call {name}() {{"]
    for call in (one.replace(_OPENING, "(lanewarp_none()..., ") for one in offer.calls):
        lines.append(f"if constexpr (requires(LANEWARP_PARAMETERS) {{ {call}; }})")
        lines.append(f"return [](LANEWARP_PARAMETERS) -> const char* {_body(call, language)}; else")
    return "\n".join([*lines, "return nullptr;", "}\n"])


def adapted(text: str, offers: Sequence[Offer], language: str, *, is_certain: bool = False) -> str:
    """Unless it `is_certain` that each offer's first call compiles, C++ offers only what does."""
    mark = line_mark("lanewarp_adapter")
    define = _certain if is_certain or language == "c" else _possible
    choices = (
        f'if (!__builtin_strcmp(lanewarp_workload, "{offer.workload}") && '
        f'!__builtin_strcmp(lanewarp_type, "{offer.type}")) return lanewarp_offer_{k}();\n'
        for k, offer in enumerate(offers)
    )
    return "".join(
        (
            f"{mark}{(FILES / 'adapter.h').read_text()}{text}\n{mark}",
            *(define(f"lanewarp_offer_{k}", offer, language) for k, offer in enumerate(offers)),
            "LANEWARP_EXPORT lanewarp_call lanewarp_entry",
            "(const char* lanewarp_workload, const char* lanewarp_type) {\n",
            *choices,
            "return 0;\n}\n",
        )
    )
