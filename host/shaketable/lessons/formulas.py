"""The arithmetic in lesson files. It is parsed and walked here, so a lesson can never run code."""

import ast
import math
import operator
import warnings
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain, pairwise, product
from typing import Any

import numpy as np

from shaketable.core.ranges import Range

_LONGEST = 300
_BESIDE_ZERO = (-math.ulp(0.0), math.ulp(0.0))
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.And: min,
    ast.Or: max,
}

Value = float | Range


def names_in(formula: str) -> list[str]:
    """The names that it uses, such as ``ratio`` and ``first.sway_mm``. ValueError if it is no formula."""
    found: list[str] = []

    def note(name: str) -> float:
        found.append(name)
        return 1.0

    evaluate(formula, note)
    return found


def evaluate(formula: str, look_up: Callable[[str], Value]) -> Value:
    """A comparison gives 1 or 0. Whatever rests on a value that was not measured is NaN.

    What rests on a range is a range too, unless all of that range gives one answer.
    """
    try:
        if len(formula) > _LONGEST:
            raise SyntaxError
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            return _value(ast.parse(formula.strip(), mode="eval").body, look_up)
    except (SyntaxError, KeyError, OverflowError, RecursionError):
        raise ValueError(
            f'"{formula[:60]}" is not a formula: use names, numbers with a point, ( ), + - * / **, < > == and, or'
        ) from None


def _applied(work: Callable[..., Any], values: Sequence[Value]) -> Value:
    ends = [(value.low, value.high) if isinstance(value, Range) else (value, value) for value in values]
    if not all(isinstance(value, Range) or math.isfinite(value) for value in values):
        return math.nan
    # Every operator has its extremes at the operands' ends, beside zero, or where two operands meet.
    places = [*chain(*ends), *_BESIDE_ZERO]
    tried = [np.unique(np.clip(places, low, high)) for low, high in ends]
    results = np.array([work(*operands) for operands in product(*tried)], float)
    results = results[~np.isnan(results)]
    if not len(results):
        return math.nan
    low, high = float(results.min()), float(results.max())
    if low < high:
        return Range(low, high)
    has_no_value = math.isinf(low) and work in (operator.truediv, operator.pow)  # as 1 / 0, unlike a product too large
    return math.nan if has_no_value else low


def _value(node: ast.expr, look_up: Callable[[str], Value]) -> Value:
    def apply(sign: ast.AST, *operands: ast.expr) -> Value:
        return _applied(_OPERATORS[type(sign)], [_value(operand, look_up) for operand in operands])

    def combined(sign: ast.AST, values: Iterable[Value]) -> Value:
        return reduce(lambda *pair: _applied(_OPERATORS[type(sign)], pair), values)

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
            return combined(node.op, (_value(operand, look_up) for operand in node.values))
        case ast.Compare():
            pairs = pairwise([node.left, *node.comparators])
            return combined(ast.And(), (apply(sign, *pair) for sign, pair in zip(node.ops, pairs, strict=True)))
    raise SyntaxError
