"""What Krylite needs of NumPy and SciPy, CuPy and PyTorch. Each is imported only once its arrays turn up."""

from abc import ABC, abstractmethod
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Array: TypeAlias = Any
Matrix: TypeAlias = Any
Memory: TypeAlias = tuple[int, int, int]  # address, number of items, bytes of each


class Entries(NamedTuple):
    layout: str  # csr, csc or coo
    row: Array
    column: Array
    value: Array


class Kind(ABC):
    """The arrays of one library on one device. Types go by name, such as "float64"."""

    device = "cpu"

    @abstractmethod
    def array(self, given: Array) -> Array: ...

    @abstractmethod
    def packed(self, array: Array, dtype: str, copy: bool = False) -> Array:
        """The same numbers in row-major order without gaps."""

    @abstractmethod
    def zeros(self, shape: tuple[int, ...], dtype: str) -> Array: ...

    @abstractmethod
    def memory(self, array: Array) -> Memory: ...

    @abstractmethod
    def entries(self, matrix: Matrix) -> Entries: ...

    @abstractmethod
    def csr(self, row_start: Array, column: Array, value: Array) -> Matrix: ...

    @abstractmethod
    def wait(self) -> None:
        """Returns when the caller's current stream has done its work. Krylite likewise waits for its own."""

    @abstractmethod
    def converted_format(self, matrix: Matrix) -> str | None:
        """The format of a sparse matrix whose values `entries` puts in another order than its own."""

    def multiplier(self, matrix: Matrix, dtype: str) -> Matrix:
        """The matrix, ready for `@` with a vector of this type."""
        return matrix

    def numbers(self, given: Array, dtype: str, name: str, copy: bool = False) -> Array:
        """Packs vectors one after another, from the columns of a table."""
        array = self.array(given)
        if dtype == "float64" and is_complex(array):
            raise TypeError(f"{name} is complex, but the solver is real; make it with dtype=complex")
        return self.packed(array.T if array.ndim == 2 else array, dtype, copy)

    def indices(self, array: Array, copy: bool) -> Array:
        return self.packed(array, "int32" if self.memory(array)[2] <= 4 else "int64", copy)


class NumPy(Kind):
    xp: Any = np
    sparse = "scipy.sparse"

    def array(self, given: Array) -> Array:
        array = self.xp.asarray(given)
        if array.dtype.kind not in "biufc":
            raise TypeError(f"expected an array of numbers, but got {type(given).__name__} of {array.dtype}")
        return array

    def packed(self, array: Array, dtype: str, copy: bool = False) -> Array:
        return array.astype(dtype, order="C", copy=copy or not array.flags.aligned)

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.xp.zeros(shape, dtype)

    def memory(self, array: Array) -> Memory:
        return array.ctypes.data, array.size, array.itemsize

    def entries(self, matrix: Matrix) -> Entries:
        if not hasattr(matrix, "tocsr"):
            dense = self.array(matrix)
            row, column = dense.nonzero()
            return Entries("coo", row, column, dense[row, column])
        if matrix.format == "coo":
            return Entries("coo", matrix.row, matrix.col, matrix.data)
        if matrix.format == "csc":
            return Entries("csc", matrix.indices[: matrix.nnz], matrix.indptr, matrix.data[: matrix.nnz])
        matrix = matrix.tocsr()
        return Entries("csr", matrix.indptr, matrix.indices[: matrix.nnz], matrix.data[: matrix.nnz])

    def converted_format(self, matrix: Matrix) -> str | None:
        is_converted = hasattr(matrix, "tocsr") and matrix.format not in ("csr", "csc", "coo")
        return matrix.format if is_converted else None

    def csr(self, row_start: Array, column: Array, value: Array) -> Matrix:
        return import_module(self.sparse).csr_matrix((value, column, row_start), shape=(len(row_start) - 1,) * 2)

    def wait(self) -> None:
        """The host has no queue."""


class CuPy(NumPy):
    sparse = "cupyx.scipy.sparse"

    def __init__(self, ordinal: int) -> None:
        self.xp = import_module("cupy")
        self.ordinal = ordinal
        self.device = f"cuda:{ordinal}"

    def array(self, given: Array) -> Array:
        with self.xp.cuda.Device(self.ordinal):
            return super().array(given)

    def packed(self, array: Array, dtype: str, copy: bool = False) -> Array:
        with self.xp.cuda.Device(self.ordinal):
            return array.astype(dtype, order="C", copy=copy)

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Array:
        with self.xp.cuda.Device(self.ordinal):
            return super().zeros(shape, dtype)

    def memory(self, array: Array) -> Memory:
        return array.data.ptr, array.size, array.itemsize

    def entries(self, matrix: Matrix) -> Entries:
        with self.xp.cuda.Device(self.ordinal):
            return super().entries(matrix)

    def csr(self, row_start: Array, column: Array, value: Array) -> Matrix:
        with self.xp.cuda.Device(self.ordinal):
            return super().csr(row_start, column, value)

    def wait(self) -> None:
        with self.xp.cuda.Device(self.ordinal):
            self.xp.cuda.get_current_stream().synchronize()


class Torch(Kind):
    def __init__(self, device: str) -> None:
        if device != "cpu" and not device.startswith("cuda:"):
            raise ValueError(f"tensors must be on the CPU or a CUDA device, not on {device}")
        self.torch = import_module("torch")
        self.device = device

    def array(self, given: Array) -> Array:
        # By way of NumPy, as PyTorch would round a list to single precision.
        tensor = given if isinstance(given, self.torch.Tensor) else self.torch.tensor(HOST.array(given))
        if tensor.layout != self.torch.strided:
            raise TypeError("expected a dense tensor, but got a sparse one")
        return tensor.detach().to(self.device)

    def packed(self, array: Array, dtype: str, copy: bool = False) -> Array:
        return array.to(getattr(self.torch, dtype), copy=copy).resolve_conj().resolve_neg().contiguous()

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Array:
        return self.torch.zeros(shape, dtype=getattr(self.torch, dtype), device=self.device)

    def memory(self, array: Array) -> Memory:
        return array.data_ptr(), array.numel(), array.element_size()

    def entries(self, matrix: Matrix) -> Entries:
        matrix = matrix.detach()
        if matrix.layout != self.torch.strided and matrix.dense_dim() > 0:
            matrix = matrix.to_dense()
        if matrix.layout == self.torch.sparse_csr:
            return Entries("csr", matrix.crow_indices(), matrix.col_indices(), matrix.values())
        if matrix.layout == self.torch.sparse_csc:
            return Entries("csc", matrix.row_indices(), matrix.ccol_indices(), matrix.values())
        if matrix.layout != self.torch.sparse_coo:
            matrix = matrix.resolve_conj().to_sparse()
        row, column = matrix._indices()  # Unlike indices(), this takes a tensor that is not coalesced.
        return Entries("coo", row, column, matrix._values())

    def converted_format(self, matrix: Matrix) -> str | None:
        if matrix.layout != self.torch.strided and matrix.dense_dim() > 0:
            return "hybrid"
        return {self.torch.sparse_bsr: "bsr", self.torch.sparse_bsc: "bsc"}.get(matrix.layout)

    def csr(self, row_start: Array, column: Array, value: Array) -> Matrix:
        return self.torch.sparse_csr_tensor(row_start, column.long(), value, size=(len(row_start) - 1,) * 2)

    def multiplier(self, matrix: Matrix, dtype: str) -> Matrix:
        return matrix.detach().to(getattr(self.torch, dtype))

    def wait(self) -> None:
        if self.device != "cpu":
            self.torch.cuda.current_stream(self.device).synchronize()


HOST = NumPy()
_cupy_on = cache(CuPy)
_torch_on = cache(Torch)


@cache
def _library_of(cls: type) -> str:
    packages = {base.__module__.partition(".")[0] for base in cls.__mro__}
    if "torch" in packages and issubclass(cls, import_module("torch").Tensor):
        return "torch"
    return "cupy" if packages & {"cupy", "cupyx"} else "numpy"


def kind_of(given: object) -> Kind:
    """Of an array, a sparse matrix or a LinearOperator."""
    if type(given) is np.ndarray:
        return HOST
    cls: type = type(given)
    library = _library_of(cls)
    array: Array = given
    if library == "torch":
        return _torch_on(str(array.device))
    if library == "numpy":
        return HOST
    if hasattr(array, "matvec"):
        return _cupy_on(import_module("cupy").cuda.Device().id)
    return _cupy_on((array.data if hasattr(array, "tocsr") else array).device.id)


def is_complex(given: object) -> bool:
    dtype: Any = getattr(given, "dtype", None)
    if dtype is None:
        return isinstance(given, list | tuple) and bool(np.iscomplexobj(given))
    return bool(dtype.kind == "c" if isinstance(dtype, np.dtype) else getattr(dtype, "is_complex", dtype is complex))


def require_reach(solver_device: str, kind: Kind) -> None:
    if kind.device not in ("cpu", solver_device):
        raise ValueError(f"the solver is on {solver_device}, but was given data on {kind.device}")
