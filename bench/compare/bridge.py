"""Fits and times separa through bridge.cpp. The clock runs inside C++."""

import ctypes
import weakref
from collections.abc import Sequence
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from data import Data, Matrix
from numpy.typing import NDArray


class BridgeError(Exception):
    """What the C++ side threw."""


@dataclass(frozen=True)
class Effort:
    """A time is the best of at least `runs` calls, and of as many more as fit in `seconds`."""

    runs: int
    seconds: float


@dataclass(frozen=True)
class Convention:
    """The options under which separa estimates what one of scikit-learn's solvers does."""

    maximum_likelihood: bool = False
    unshrunk: bool = False


DEFAULTS = Convention()


class _Array(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("rows", c_int64),
        ("columns", c_int64),
        ("row_stride", c_int64),
        ("column_stride", c_int64),
        ("is_float", c_int64),
    )


class _Request(ctypes.Structure):
    _fields_ = (
        ("model", c_char_p),
        ("rows", _Array),
        ("labels", c_void_p),
        ("names", POINTER(c_char_p)),
        ("weights", c_void_p),
        ("components", c_int64),
        ("maximum_likelihood", c_int64),
        ("unshrunk", c_int64),
    )


_Receiver = ctypes.CFUNCTYPE(None, POINTER(c_double), c_int64, c_int64)


def _array(values: NDArray[Any]) -> _Array:
    rows = values[:, None] if values.ndim == 1 else values
    strides = (stride // rows.itemsize for stride in rows.strides)
    return _Array(rows.ctypes.data, *rows.shape, *strides, rows.dtype == np.float32)


def _check(message: bytes | None) -> None:
    if message is not None:
        raise BridgeError(message.decode())


def _received(function: Any, *arguments: object) -> Matrix:
    """The matrix that a function of the bridge hands to its last argument."""
    results: list[Matrix] = []

    def receive(values: "ctypes._Pointer[c_double]", count: int, width: int) -> None:
        results.append(np.array(values[: count * width]).reshape(width, count).T)

    _check(function(*arguments, _Receiver(receive)))
    return results[0]


class Model:
    """A model fitted in C++. It keeps its data alive, so that the fit can be timed."""

    def __init__(self, library: ctypes.CDLL, request: _Request, data: Data) -> None:
        self._library = library
        self._data = data
        self._subject = c_void_p()
        _check(library.bridge_fit(byref(request), byref(self._subject)))
        weakref.finalize(self, library.bridge_free, self._subject)

    def call(self, method: str, rows: Matrix) -> Matrix:
        return _received(self._library.bridge_call, self._subject, method.encode(), byref(_array(rows)))

    def time(self, method: str, rows: Matrix, effort: Effort) -> float:
        best = c_double()
        limits = c_int64(effort.runs), c_double(effort.seconds)
        _check(self._library.bridge_time(self._subject, method.encode(), byref(_array(rows)), *limits, byref(best)))
        return best.value


class Bridge:
    def __init__(self, file: Path, kernel_path: str | None) -> None:
        self._library = ctypes.CDLL(str(file.resolve()))
        for name in ("compiler", "active_path", "force_path", "fit", "call", "time", "job"):
            getattr(self._library, f"bridge_{name}").restype = c_char_p
        if kernel_path is not None:
            _check(self._library.bridge_force_path(kernel_path.encode()))
        self.compiler: str = self._library.bridge_compiler().decode()
        self.mixture_steps: int = self._library.bridge_mixture_steps()
        self.kernel_path: str = self._library.bridge_active_path().decode()

    def job(self, name: str, arrays: Sequence[NDArray[Any]], effort: Effort) -> tuple[float, Matrix]:
        """The best time and the answer of a job in a job_*.cpp file. The arrays must have the types it expects."""
        best = c_double()
        given = (_Array * len(arrays))(*map(_array, arrays)), c_int64(len(arrays))
        limits = c_int64(effort.runs), c_double(effort.seconds)
        answer = _received(self._library.bridge_job, name.encode(), *given, *limits, byref(best))
        return best.value, answer

    def fit(self, model: str, data: Data, components: int = 0, convention: Convention = DEFAULTS) -> Model:
        request = _Request(
            model=model.encode(),
            rows=_array(data.rows),
            labels=data.labels.ctypes.data,
            components=components,
            maximum_likelihood=convention.maximum_likelihood,
            unshrunk=convention.unshrunk,
        )
        if data.names is not None:
            request.names = (c_char_p * len(data.names))(*(name.encode() for name in data.names))
        if data.weights is not None:
            request.weights = data.weights.ctypes.data
        return Model(self._library, request, data)
