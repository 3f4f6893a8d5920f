"""Stand-ins for the solvers of scipy.sparse.linalg, with their signatures and return values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from ._arrays import Array, Matrix, is_complex, kind_of
from ._operator import Operator
from ._result import Result
from ._solver import Monitor, Observer, solve

Listener: TypeAlias = Callable[[Any], object]

_MOST_ITERATIONS = 2**31 - 1
_BREAKDOWN = -10
_BREAKDOWNS = ("breakdown", "not_symmetric", "not_definite", "zero_pivot", "empty_row")


class _Call:
    """One call's system and options."""

    def __init__(self, method: str, A: Matrix, b: Array, x0: Array, M: Matrix, **options: object) -> None:
        self.A, self.b = A, self._vector(b, b)
        self.rows = len(self.b)
        is_own = M is not None and not isinstance(M, str)
        if is_own:
            M = replace(Operator.of(M), is_definite=method in ("cg", "minres"))
        if isinstance(x0, str):
            if x0 != "Mb" or isinstance(M, str):
                raise ValueError("x0 must be a vector, or 'Mb' with an M that is not a name")
            dtype = "complex128" if is_complex(self.b) or (is_own and is_complex(M.model)) else "float64"
            x0 = M.function(dtype)(kind_of(b).packed(self.b, dtype, copy=True)) if is_own else self.b
        self.x0 = None if x0 is None else self._vector(x0, b)
        self.options: dict[str, Any] = {"method": method, "preconditioner": M, "check": False, **options}

    @staticmethod
    def _vector(given: Array, like: Array) -> Array:
        kind = kind_of(like)
        array = kind.array(given)
        if array.ndim == 0 or tuple(array.shape[1:]) not in ((), (1,)):
            raise ValueError(f"b and x0 must have shape (N,) or (N, 1), not {tuple(array.shape)}")
        return kind.packed(array.reshape(-1), "complex128" if is_complex(array) else "float64", copy=False)

    def solve(self, steps: int, monitor: Monitor | None = None, observer: Observer | None = None) -> Result:
        limit = min(steps, _MOST_ITERATIONS)
        return solve(self.A, self.b, self.x0, max_iterations=limit, monitor=monitor, observer=observer, **self.options)

    def run(self, maxiter: int, callback: Listener | None) -> tuple[Array, int]:
        observer = None if callback is None else lambda _column, _step, x: callback(x)
        return _answer(self.solve(maxiter, observer=observer), maxiter)


def _answer(result: Result, maxiter: int) -> tuple[Array, int]:
    if result:
        return result.x, 0
    return result.x, _BREAKDOWN if result.status in _BREAKDOWNS else max(1, min(result.iterations, int(maxiter)))


def cg(
    A: Matrix,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Matrix = None,
    callback: Listener | None = None,
) -> tuple[Array, int]:
    """Conjugate gradients. Returns x and info: 0 if solved, above 0 if not, and below 0 after a breakdown."""
    call = _Call("cg", A, b, x0, M, rtol=rtol, atol=atol)
    return call.run(10 * call.rows if maxiter is None else maxiter, callback)


def bicgstab(
    A: Matrix,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    M: Matrix = None,
    callback: Listener | None = None,
) -> tuple[Array, int]:
    """BiCGStab. Returns x and info, as `cg` does."""
    call = _Call("bicgstab", A, b, x0, M, rtol=rtol, atol=atol)
    return call.run(10 * call.rows if maxiter is None else maxiter, callback)


def gmres(
    A: Matrix,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    restart: int | None = None,
    maxiter: int | None = None,
    M: Matrix = None,
    callback: Listener | None = None,
    callback_type: str | None = None,
) -> tuple[Array, int]:
    """Restarted GMRES. Returns x and info, as `cg` does. `maxiter` counts cycles, or steps with a legacy callback."""
    if callback_type not in (None, "x", "pr_norm", "legacy"):
        raise ValueError(f"callback_type must be 'x', 'pr_norm' or 'legacy', not {callback_type!r}")
    call = _Call("gmres", A, b, x0, M, rtol=rtol, atol=atol)
    cycle = min(20 if restart is None else restart, max(call.rows, 1))
    call.options["restart"] = cycle
    maxiter = 10 * call.rows if maxiter is None else maxiter
    if callback is None:
        return _answer(call.solve(maxiter * cycle), maxiter)
    if callback_type != "x":
        steps = maxiter * cycle if callback_type == "pr_norm" else maxiter
        told = 0

        def monitor(step: int, residual: float) -> None:
            nonlocal told
            if step > told:
                told = step
                callback(residual)

        return _answer(call.solve(steps, monitor), maxiter)
    result = call.solve(maxiter * cycle, observer=lambda _, step, x: step % cycle or callback(x))
    if result.iterations % cycle:
        callback(result.x)
    return _answer(result, maxiter)


def minres(
    A: Matrix,
    b: Array,
    x0: Array = None,
    *,
    rtol: float = 1e-5,
    shift: float = 0.0,
    maxiter: int | None = None,
    M: Matrix = None,
    callback: Listener | None = None,
    show: bool = False,
    check: bool = False,
) -> tuple[Array, int]:
    """MINRES for (A - shift I) x = b. Returns x and info, as `cg` does."""
    if show or check:
        raise NotImplementedError("minres has no show or check; krylite.solve has a monitor, and names an asymmetry")
    call = _Call("minres", A, b, x0, M, rtol=rtol)
    if shift != 0:
        model = Operator.of(A).model
        dtype = "complex128" if any(map(is_complex, (model, call.b, call.x0, M))) else "float64"
        product = Operator.of(A).function(dtype)
        like = kind_of(b if model is None else model).zeros((call.rows,), dtype)
        call.A = Operator(lambda v: product(v).reshape(-1) - shift * v, like=like)
    return call.run(5 * call.rows if maxiter is None else maxiter, callback)
