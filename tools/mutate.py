"""Turns off each guard of the laws in turn, and lists those whose loss fails no test.

Mutants exist only in memory. The tests are collected once and called directly, so they can take
parameters but no fixtures.
"""

import ast
import inspect
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import NamedTuple

import pytest

from rollbook.domain import laws

TESTS = Path(__file__).parent.parent / "tests" / "domain" / "laws" / "test_laws.py"

EQUIVALENT = {
    "usable_seal: drop `committed is None`": "with no seal there is no nonce either",
    "sealed_face: drop `nonce is None`": (
        "a link is revealed only with a nonce, and no new seal can interrupt a throw"
    ),
}


class Mutant(NamedTuple):
    module: ModuleType
    line: int
    change: str
    code: CodeType


def law_modules() -> list[ModuleType]:
    """Each comes after those it imports, since Python lists a module once it has loaded."""
    prefix = f"{laws.__name__}."
    return [module for name, module in sys.modules.items() if f"{name}.".startswith(prefix)]


def weakenings(node: ast.AST) -> Iterator[tuple[ast.stmt | ast.expr, ast.AST, str]]:
    """What to replace, with what, and how to describe it."""
    match node:
        # A law changes nothing, so a call whose result goes unused can only be there to refuse.
        case ast.Raise() | ast.Expr(value=ast.Call()):
            yield node, ast.Pass(), f"skip `{ast.unparse(node)}`"
        case ast.Lambda(body=ast.Call() as call):
            yield call, ast.Constant(None), f"skip `{ast.unparse(call)}`"
        case ast.Call(func=ast.Name(id="standing_roll" | "closed_roll"), args=[scene, number]):
            unchecked = ast.Call(ast.Attribute(scene, "roll", ast.Load()), [number], [])
            yield node, unchecked, f"trust `{ast.unparse(node)}`"
        case ast.If(test=test):
            for part in ast.walk(test):
                if isinstance(part, ast.BoolOp) and isinstance(part.op, ast.Or):
                    for operand in part.values:
                        rest = [value for value in part.values if value is not operand]
                        weaker = ast.BoolOp(ast.Or(), rest) if len(rest) > 1 else rest[0]
                        yield part, weaker, f"drop `{ast.unparse(operand)}`"


class Swap(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def compiled(module: ModuleType, tree: ast.Module) -> CodeType:
    return compile(ast.fix_missing_locations(tree), module.__name__, "exec")


def mutants_of(module: ModuleType) -> Iterator[Mutant]:
    tree = ast.parse(inspect.getsource(module))
    found = [
        (getattr(top, "name", "LAWS"), *weakening)
        for top in tree.body
        for node in ast.walk(top)
        for weakening in weakenings(node)
    ]
    for owner, old, new, change in found:
        Swap(old, new).visit(tree)
        code = compiled(module, tree)
        Swap(new, old).visit(tree)
        yield Mutant(module, old.lineno, f"{owner}: {change}", code)


def load(modules: dict[ModuleType, CodeType]) -> None:
    """Runs every module again, because each holds functions that it took from the others."""
    for module, code in modules.items():
        exec(code, vars(module))


class Suite:
    """A pytest plugin that keeps the collected tests, to run them again for each mutant."""

    def __init__(self) -> None:
        self.tests: list[Callable[[], object]] = []

    def pytest_itemcollected(self, item: pytest.Function) -> None:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        self.tests.append(partial(item.function, **parameters))

    def passes(self) -> bool:
        try:
            for test in self.tests:
                test()
        except (Exception, pytest.fail.Exception):
            return False
        return True


def main() -> int:
    originals = {each: compiled(each, ast.parse(inspect.getsource(each))) for each in law_modules()}
    mutants = [mutant for module in originals for mutant in mutants_of(module)]
    suite = Suite()
    status = pytest.main([str(TESTS), "--collect-only", "-qqq", "--noconftest"], [suite])
    load(originals)
    if status or not suite.passes():
        print(f"{TESTS.name} must pass before any guard is turned off.")
        return 2
    survivors = []
    for mutant in mutants:
        load(originals | {mutant.module: mutant.code})
        if suite.passes():
            survivors.append(mutant)
    print(f"{len(mutants)} mutants, {len(mutants) - len(survivors)} killed")
    for module, line, change, _ in survivors:
        verdict = f"equivalent: {EQUIVALENT[change]}" if change in EQUIVALENT else "NEEDS A ROW"
        print(f"{module.__name__}:{line} {change} ({verdict})")
    return int(any(mutant.change not in EQUIVALENT for mutant in survivors))


if __name__ == "__main__":
    sys.exit(main())
