"""Everything that programs may rely on. A line of fixtures/promised.txt is never removed."""

import dataclasses
import inspect

import click

import rollbook as api
from rollbook.cli.main import rollbook as root
from rollbook.infrastructure.formats.lines.verbs import VERBS
from tests.support import FIXTURES, play, rollbook

REPORTS = (
    "status", "log", "rolls", "rolls --detail", "replay", "stats", "fairness", "verify", "receipt",
    "rebuild", "odds push", "odds test 3d", "dataset out", "roll Ana = 1", "import a.jsonl",
    "study results --by condition", "power --tables 2 --runs 1", "find e", "recap --session 1",
    "simulate --events 1 --book sim", f"rescue saved --receipt {FIXTURES}/format-1/receipts.txt",
)  # fmt: skip


def arguments(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else f"argument {place}"
        default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
        if parameter.name != "self":
            yield f"python {name} {where} {parameter.name}{default}"


def python_names():
    for name in api.__all__:
        yield f"python {name}"
        thing = getattr(api, name)
        if inspect.isfunction(thing):
            yield from arguments(name, thing)
            continue
        if issubclass(thing, Exception):
            yield f"python {name} is a {thing.__base__.__name__}"
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        for member in {*vars(thing), *(field.name for field in fields)}:
            if not member.startswith("_"):
                yield f"python {name}.{member}"
                if inspect.isfunction(method := getattr(thing, member, None)):
                    yield from arguments(f"{name}.{member}", method)


def command_names(command, path):
    yield f"command {path}"
    for parameter in command.params:
        if isinstance(parameter, click.Option) and not parameter.hidden:
            for flag in parameter.opts + parameter.secondary_opts:
                yield f"command {path} {flag}"
            for choice in getattr(parameter.type, "choices", ()):
                yield f"command {path} {parameter.opts[-1]} {choice}"
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_names(inner, f"{path} {name}")


def json_names(value, path):
    if isinstance(value, list):
        for item in value:
            yield from json_names(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"json {path} {key}"
            if key != "data":
                yield from json_names(inner, f"{path} {key}")


def usages(verb):
    """As it is written now, and as it was promised before options were added to it."""
    yield verb.usage
    for line in (FIXTURES / "promised.txt").read_text().splitlines():
        now = iter(verb.usage.split())
        if line.startswith("line ") and all(part in now for part in line.split()[1:]):
            yield line.removeprefix("line ")


def offered():
    rollbook("import", FIXTURES / "format-1/campaign.jsonl")
    play("/roll Bo = 1 ; /push = 6 ; /roll Bo = 1 ; /push = 4 ; " * 12 + "/roll Bo = 1")
    rollbook("export", "-o", "a.jsonl")
    names = {*python_names(), *command_names(root, "rollbook")}
    names |= {f"line {usage}" for verb in VERBS.values() for usage in usages(verb)}
    for report in REPORTS:
        name = " ".join(report.split()[: 2 if report.startswith(("odds", "rolls")) else 1])
        names.update(json_names(rollbook(*report.split(), "--json").json, f"{name}:"))
    other = rollbook("receipt", "--book", "sim").out.strip()
    failed = rollbook("verify", "--receipt", other, "--json", status=1).json
    return names | set(json_names(failed, "verify:"))


def test_the_api_commands_flags_lines_and_json_fields_are_those_promised():
    promised, now = set((FIXTURES / "promised.txt").read_text().splitlines()), offered()
    assert promised - now == set(), "These were promised to users, and must stay."
    assert now - promised == set(), "Add these to promised.txt if they are meant for good."
