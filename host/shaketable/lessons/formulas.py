"""The arithmetic in lesson files. It is parsed and walked here, so a lesson can never run code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable
from itertools import pairwise
from typing import Any

_LONGEST = 300
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.And: min,
    ast.Or: max,
}


def names_in(formula: str) -> list[str]:
    """The names that it uses, such as ``ratio`` and ``first.sway_mm``. ValueError if it is no formula."""
    found: list[str] = []

    def note(name: str) -> float:
        found.append(name)
        return 1.0

    evaluate(formula, note)
    return found


def evaluate(formula: str, look_up: Callable[[str], float]) -> float:
    """A comparison gives 1 or 0. Whatever rests on a value that was not measured is NaN."""
    try:
        if len(formula) > _LONGEST:
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(formula.strip(), mode="eval").body, look_up)
    except (SyntaxError, KeyError, OverflowError, RecursionError):
        raise ValueError(
            f'"{formula[:60]}" is not a formula: use names, numbers with a point, ( ), + - * / **, < > == and, or'
        ) from None


def _value(node: ast.expr, look_up: Callable[[str], float]) -> float:
    def apply(sign: ast.AST, *operands: ast.expr) -> float:
        work = _OPERATORS[type(sign)]
        values = [_value(operand, look_up) for operand in operands]
        try:
            return float(work(*values)) if all(map(math.isfinite, values)) else math.nan
        except (ArithmeticError, ValueError):
            return math.nan

    match node:
        case ast.Constant(value=int() | float() as number):
            return float(number)
        case ast.Name(id=name):
            return look_up(name)
        case ast.Attribute(value=ast.Name(id=step), attr=measure):
            return look_up(f"{step}.{measure}")
        case ast.UnaryOp():
            return apply(node.op, node.operand)
        case ast.BinOp():
            return apply(node.op, node.left, node.right)
        case ast.BoolOp():
            return apply(node.op, *node.values)
        case ast.Compare():
            pairs = pairwise([node.left, *node.comparators])
            return math.prod(apply(sign, *pair) for sign, pair in zip(node.ops, pairs, strict=True))
    raise SyntaxError
