"""The reusable solver, and the solve that uses one once."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import HOST, Array, Entries, Kind, Matrix, is_complex, kind_of, require_reach
from ._operator import Callback, Factory, Operator, is_operator, is_ready
from ._options import Config, settings_of
from ._ranks import Comm, together
from ._result import NotConverged, Result, Spectrum

Monitor: TypeAlias = Callable[[int, float], object]
Observer: TypeAlias = Callable[[int, int, Array], object]

_contexts = _core.ContextPool()


def release_memory() -> None:
    """Gives back the memory that finished solvers left for the next ones."""
    _contexts.clear()


def _shape_of(a: Matrix, comm: Comm) -> tuple[int, int]:
    shape = tuple(np.shape(a))
    if len(shape) != 2 or (comm is None and shape[0] != shape[1]):
        raise ValueError(f"A must be a square matrix, but has shape {shape}")
    return int(shape[0]), int(shape[1])


def _choose_device(asked: str, kinds: list[Kind], is_matrix_free: bool, comm: Comm) -> str:
    """Unless a device is named, the solver goes where the data is."""
    holder = next((kind.device for kind in kinds if kind.device != "cpu"), None)
    if comm is not None and holder is None:
        return asked  # The library deals out the GPUs.
    if asked == "cuda":
        return holder or "cuda:0"
    if asked == "auto":
        return holder or ("cpu" if is_matrix_free or _core.gpu_count() == 0 else "cuda:0")
    return asked


def _may_be_reordered(a: Matrix) -> bool:
    """SciPy and CuPy sort such a matrix and sum its duplicates in place, even in calls that only seem to read it."""
    return not getattr(a, "has_canonical_format", True)


def _adopt(given: object, rows: int, dtype: str, kind: Kind, device: str) -> Callback:
    callback = Callback(Operator.of(given), rows, dtype, kind)
    require_reach(device, callback.kind)
    return callback


class Solver:
    """Does the set-up for one square matrix or operator, and then solves for any number of right-hand sides.

    Options are the keys of a configuration: `rtol=1e-10` for `solver.rtol`, `preconditioner="amg"`, or dictionaries
    such as `preconditioner={"type": "ilut", "fill_limit": 5}`. They override `config`, a YAML file or a dictionary.
    `preconditioner` may also be your own: a function, a LinearOperator, a matrix or an `Operator`.
    `registry` maps the NAME of `preconditioner="user:NAME"` to an operator, or to a function that makes one from A.
    `null_space` and `near_null_space` have a column for each vector, and `coordinates` a row for each node.
    `data` maps names to vectors with a number for each row. `fields`, each unknown's field from 0, is one of them.
    With `comm`, an mpi4py communicator, A is this rank's rows with all columns, and vectors are this rank's part.
    """

    _only_load: Array = None  # The right-hand side, if there will be no other.

    def __init__(
        self,
        A: Matrix,
        *,
        config: Config | None = None,
        dtype: DTypeLike | None = None,
        null_space: Array = None,
        near_null_space: Array = None,
        coordinates: Array = None,
        fields: Array = None,
        data: Mapping[str, Array] | None = None,
        registry: Mapping[str, Any] | None = None,
        comm: Comm = None,
        **options: object,
    ) -> None:
        self._comm = comm
        if comm is not None and any(
            comm.allgather(any(map(is_complex, (A, null_space, near_null_space))) or np.dtype(dtype).kind == "c")
        ):
            dtype = complex
        with together(comm):
            own = options.get("preconditioner")
            own = None if isinstance(own, str | Mapping | None) else Operator.of(options.pop("preconditioner"))
            settings = settings_of(config, options)
            if own is not None:
                settings["preconditioner.type"] = "user"

            operator = Operator.of(A) if is_operator(A) else None
            model = A if operator is None else operator.model
            if model is None:
                raise TypeError("a function does not tell its size; give Operator(function, like=vector)")
            self._shape = (len(model), len(model)) if operator and operator.like is not None else _shape_of(model, comm)
            rows = self._shape[0]
            self._rows = rows
            kind = kind_of(model)
            parts = [model, null_space, near_null_space, own and own.model]
            needs_complex = any(map(is_complex, parts)) or np.dtype(dtype).kind == "c"
            self._dtype = "complex128" if needs_complex else "float64"
            named = {**(data or {}), **({} if fields is None else {"fields": fields})}
            tables = {name: self._table(given, name) for name, given in named.items()}
            kinds = [kind_of(part) for part in (*parts, coordinates, *tables.values())]
            asked = settings.get("device", "auto")
            is_on_host = comm is None and not registry and all(each.device == "cpu" for each in kinds)
            if self._only_load is not None and is_on_host:  # Otherwise device data may still come.
                work = getattr(A, "nnz", rows * rows) * math.prod(self._only_load.shape[1:])
                asked = _core.device_for_host_system(settings, work)
            self._device = _choose_device(asked, kinds, operator is not None, comm)
            for each in kinds:
                require_reach(self._device, each)

            adopt = partial(_adopt, rows=rows, dtype=self._dtype, kind=kind, device=self._device)
            operators, factories = {}, {}
            for name, entry in (registry or {}).items():
                if is_ready(entry):
                    operators[name] = adopt(entry)
                else:
                    factories[name] = Factory(entry, rows, self._dtype, kind, adopt)
            preconditioner = None if own is None else adopt(own)

            null = self._columns(null_space, "null_space")
            near_null = self._columns(near_null_space, "near_null_space")
            nodes = np.zeros((0, 3)) if coordinates is None else kind_of(coordinates).array(coordinates)
            if nodes.ndim != 2:
                raise ValueError("coordinates must have a row for each node")
            positions = kind_of(nodes).numbers(nodes.reshape(-1), "float64", "coordinates")
            null_memory, near_memory, node_memory = (
                kind_of(each).memory(each) for each in (null, near_null, positions)
            )

            entries = None if operator else self._entries(A, copy_pattern=self._only_load is None)
            a: Any = (
                adopt(operator)
                if entries is None
                else (_core.Layout[entries[0]], *self._shape, *map(kind.memory, entries[1:]))
            )
            for each in set(kinds):
                each.wait()
        table_memory = {name: kind_of(table).memory(table) for name, table in tables.items()}
        modes = null_memory, near_memory, node_memory, nodes.shape[1], table_memory
        make = _core.ComplexSolver if needs_complex else _core.RealSolver
        handle = None if comm is None else comm.py2f()
        self._native = make(_contexts, self._device, a, settings, modes, preconditioner, operators, factories, handle)
        self._device = self._native.device()
        self._callbacks = a, preconditioner, operators  # The library only borrows them.
        self._factories = factories
        self._pattern = None if entries is None else entries._replace(value=None)
        can_update = entries is not None and self._only_load is None
        self._converted_format = kind.converted_format(A) if can_update else None
        # The first and the latest matrix that `values` may come from, where their order can still change.
        self._first = A if can_update and _may_be_reordered(A) else None
        self._latest = None

    def solve(
        self,
        b: Array,
        x0: Array = None,
        *,
        monitor: Monitor | None = None,
        observer: Observer | None = None,
        check: bool = True,
    ) -> Result:
        """Solves for a vector b, or for each column of a table, from the guess x0 or from zero.

        `monitor(iteration, relative_residual)` may return False to cancel. `observer(column, iteration, x)` gets a
        copy of each iterate. A system that is not solved raises `NotConverged`, unless `check` is false.
        """
        with together(self._comm):
            kind = kind_of(b)
            require_reach(self._device, kind)
            loads = self._columns(b, "b", kind)
            if x0 is None:
                x = kind.zeros(loads.shape, self._dtype)
            else:
                x = kind.numbers(x0, self._dtype, "x0", copy=True)
                if x.shape != loads.shape:
                    raise ValueError("sizes differ: x0 must have the shape of b")
        iterate = x if observer is None else kind.zeros((self._rows,), self._dtype)

        def show(column: int, iteration: int) -> None:
            copy = kind.packed(iterate, self._dtype, copy=True)
            kind.wait()
            if observer:
                observer(column, iteration, copy)

        kind.wait()
        count = 1 if x.ndim == 1 else len(x)
        reports = self._native.solve(
            kind.memory(loads), kind.memory(x), count, monitor, observer and show, kind.memory(iterate)
        )
        if x.ndim == 1:
            result = Result(x, *reports[0][:6], np.frombuffer(reports[0][6]))
        else:
            columns = tuple(Result(x[i], *report[:6], np.frombuffer(report[6])) for i, report in enumerate(reports))
            nothing = Result(x, "converged", "", 0, 0, 0, 0, np.zeros(0))
            worst = max(columns, key=lambda column: (not column, column.relative_residual), default=nothing)
            error = max((column.estimated_error for column in columns), default=0.0)
            result = replace(worst, x=x.T, estimated_error=error, columns=columns)
        if check and not result:
            raise NotConverged(result)
        return result

    def update_values(self, values: Matrix) -> None:
        """Takes a matrix of the same format and pattern or, for CSR, CSC and COO, its values in the order of `A.data`."""
        pattern = self._pattern
        if pattern is None:
            raise ValueError("a matrix-free solver has no values to update")
        with together(self._comm):
            kind = kind_of(values)
            require_reach(self._device, kind)
            if np.ndim(values) == 2:
                new = self._entries_in_pattern(values, pattern)
                if new is None:
                    raise ValueError("the format, pattern or order of the entries has changed; make a new Solver")
                self._latest = values if _may_be_reordered(values) else None
                values = new.value
            else:
                self._check_order_of_values(pattern)
            values = kind.numbers(values, self._dtype, "the matrix")
            if values.ndim != 1:
                raise ValueError(f"expected a matrix or a vector of its values, but got {values.ndim} dimensions")
        kind.wait()
        self._native.update_values(kind.memory(values))
        for factory in self._factories.values():
            factory.keep_only_latest()

    @property
    def config(self) -> dict[str, str]:
        """The options with every `auto` resolved. They can be given as `config` again."""
        return self._native.config()

    @property
    def notes(self) -> list[str]:
        """What the solver did unasked: a substitution, a shift, a reordering, a fallback."""
        return self._native.notes()

    @property
    def tree(self) -> str:
        """The parts that were built, one a line, indented by depth."""
        return self._native.tree()

    @property
    def spectrum(self) -> Spectrum | None:
        """From the last solve, if that was by CG or GMRES and took a step."""
        found = self._native.spectrum()
        return None if found is None else Spectrum(*found)

    @property
    def device(self) -> str:
        return self._device

    def _columns(self, given: Array, name: str, kind: Kind | None = None) -> Array:
        if given is None and kind is None:
            return HOST.zeros((0,), self._dtype)
        vectors = (kind or kind_of(given)).numbers(given, self._dtype, name)
        if vectors.ndim not in (1, 2) or vectors.shape[-1] != self._rows:
            raise ValueError(f"sizes differ: {name} has shape {tuple(np.shape(given))}, but A has {self._rows} rows")
        return vectors

    def _table(self, given: Array, name: str) -> Array:
        if is_complex(given):
            raise TypeError(f"{name} must hold real or whole numbers")
        table = kind_of(given).numbers(given, "float64", name)
        if tuple(table.shape) != (self._rows,):
            raise ValueError(f"sizes differ: {name} has shape {tuple(np.shape(given))}, but A has {self._rows} rows")
        return table

    def _entries(self, matrix: Matrix, copy_pattern: bool) -> Entries:
        kind = kind_of(matrix)
        layout, row, column, value = kind.entries(matrix)
        row, column = kind.indices(row, copy_pattern), kind.indices(column, copy_pattern)
        return Entries(layout, row, column, kind.numbers(value, self._dtype, "the matrix"))

    def _entries_in_pattern(self, matrix: Matrix, pattern: Entries) -> Entries | None:
        """None unless they are in the same places and order."""
        new = self._entries(matrix, copy_pattern=False)
        is_alike = (
            _shape_of(matrix, self._comm) == self._shape
            and new.layout == pattern.layout
            and kind_of(matrix) is kind_of(pattern.row)
        )
        if not is_alike or any(
            len(mine) != len(theirs) or (mine != theirs).any()
            for mine, theirs in ((pattern.row, new.row), (pattern.column, new.column))
        ):
            return None
        return new

    def _check_order_of_values(self, pattern: Entries) -> None:
        """Values alone do not tell their places, so `A.data` must be in the order that the solver took."""
        if self._converted_format is not None:
            raise ValueError(
                f"a {self._converted_format} matrix keeps its values in another order than the solver; "
                "give update_values the matrix itself"
            )
        for matrix in (self._first, self._latest):
            if matrix is not None and self._entries_in_pattern(matrix, pattern) is None:
                raise ValueError(
                    "the order of A.data has changed since the solver took it, as when SciPy sorts the indices or "
                    "sums duplicates in place; call A.sum_duplicates() and make a new Solver"
                )


class _SingleUse(Solver):
    def __init__(self, A: Matrix, b: Array, options: dict[str, Any]) -> None:
        self._only_load = b
        super().__init__(A, **options)


def solve(
    A: Matrix,
    b: Array,
    x0: Array = None,
    *,
    monitor: Monitor | None = None,
    observer: Observer | None = None,
    check: bool = True,
    **options: Any,  # noqa: ANN401
) -> Result:
    """Solves A x = b. It takes the arguments of `Solver` and of `Solver.solve`."""
    kind = kind_of(b)
    b = kind.array(b)
    if is_complex(b) or is_complex(x0):
        options["dtype"] = complex
    if kind.device != "cpu" and options.get("device", "auto") in ("auto", "cuda"):
        options["device"] = kind.device
    if is_operator(A) and Operator.of(A).model is None:
        A = replace(Operator.of(A), like=b if b.ndim == 1 else b[:, 0])
    return _SingleUse(A, b, options).solve(b, x0, monitor=monitor, observer=observer, check=check)
