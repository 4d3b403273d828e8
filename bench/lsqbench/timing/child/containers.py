"""The forms in which a solver may ask for its data, with `INPUT = "..."`."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ...status import Status
from .failures import Failure


class NumPy:
    device = ""  # the card's name, for containers that live on one

    def __init__(self) -> None:
        # A copy of an answer's numbers. It is on the clock, so here it is NumPy's own function and no method.
        self.keep: Callable[[Any], np.ndarray] = np.array

    def convert(self, array: np.ndarray) -> Any:
        return array

    def view(self, value: Any) -> np.ndarray:
        return np.asarray(value)

    def overwrite(self, value: Any, rows: slice, array: np.ndarray) -> None:
        """Puts new numbers in the same memory."""
        value[rows] = self.convert(array)

    def wait(self) -> None:
        """Returns when the device has finished its work."""

    def reset_peak(self) -> int:
        """Starts a measurement of device memory, and returns the bytes in use."""
        return 0

    def peak(self) -> int:
        return 0


class Pandas(NumPy):
    def __init__(self) -> None:
        super().__init__()
        self.pandas = import_module("pandas")

    def convert(self, array: np.ndarray) -> Any:
        return (self.pandas.DataFrame if array.ndim == 2 else self.pandas.Series)(array, copy=False)

    def overwrite(self, value: Any, rows: slice, array: np.ndarray) -> None:
        value.iloc[rows] = array


class Torch(NumPy):
    def __init__(self) -> None:
        self.torch = import_module("torch")
        self.keep = lambda answer: self.view(answer).copy()

    def convert(self, array: np.ndarray) -> Any:
        return self.torch.from_numpy(array.copy() if min(array.strides) < 0 else array)

    def view(self, value: Any) -> np.ndarray:
        return np.asarray(value.detach().cpu() if self.torch.is_tensor(value) else value)


class TorchCuda(Torch):
    def __init__(self) -> None:
        super().__init__()
        self.cuda = self.torch.cuda
        if not self.cuda.is_available():
            raise Failure(Status.UNAVAILABLE, "It needs an NVIDIA GPU and a CUDA build of PyTorch.")
        self.device = self.cuda.get_device_name()

    def convert(self, array: np.ndarray) -> Any:
        return super().convert(array).cuda()

    def wait(self) -> None:
        self.cuda.synchronize()

    def reset_peak(self) -> int:
        self.cuda.empty_cache()
        self.cuda.reset_peak_memory_stats()
        return int(self.cuda.memory_allocated())

    def peak(self) -> int:
        return int(self.cuda.max_memory_allocated())


class CuPy(NumPy):
    def __init__(self) -> None:
        self.cupy = import_module("cupy")
        self.keep = lambda answer: self.view(answer).copy()
        try:
            self.device = self.cupy.cuda.runtime.getDeviceProperties(self.cupy.cuda.Device().id)["name"].decode()
        except (RuntimeError, ImportError) as error:  # no card, or no library to reach one with
            raise Failure(Status.UNAVAILABLE, f"It needs an NVIDIA GPU and CUDA ({error}).") from None
        self.pool = self.cupy.get_default_memory_pool()

    def convert(self, array: np.ndarray) -> Any:
        return self.cupy.asarray(array)

    def view(self, value: Any) -> np.ndarray:
        return np.asarray(self.cupy.asnumpy(value))

    def wait(self) -> None:
        self.cupy.cuda.runtime.deviceSynchronize()

    def reset_peak(self) -> int:
        self.pool.free_all_blocks()
        return int(self.pool.used_bytes())

    def peak(self) -> int:
        return int(self.pool.total_bytes())  # the pool gives nothing back, so its size is its peak


CONTAINERS = {"numpy": NumPy, "pandas": Pandas, "torch": Torch, "torch_cuda": TorchCuda, "cupy": CuPy}


def container(name: str) -> NumPy:
    if name not in CONTAINERS:
        raise Failure(Status.ERROR, f"INPUT is {name!r}. Choose from: {', '.join(CONTAINERS)}.")
    return CONTAINERS[name]()
