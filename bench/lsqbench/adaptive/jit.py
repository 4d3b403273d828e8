"""How the kernels are compiled and cached. Each compiles when it is first called."""

import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock

Function = TypeVar("Function", bound=Callable[..., Any])

# Read-only and of any layout, so that one compiled version serves every float64 array.
MATRIX = types.Array(types.float64, 2, "A", readonly=True)
VECTOR = types.Array(types.float64, 1, "A", readonly=True)
OWN_VECTOR, OWN_MATRIX = types.float64[::1], types.float64[:, ::1]
OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
SOURCES = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.rglob("*.py"))))).hexdigest()


class Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache looks only at a kernel's own file, not at its helpers', and raises if a file is damaged."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return super()._index_key(signature, codegen), SOURCES

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(Exception):  # such as a full disk
            super().save_overload(signature, data)


def kernel(*arguments: Any, allocates: bool = True) -> Callable[[Function], Function]:
    """A function that Python calls. It is compiled for the types given or, with none, for those of each call.

    One that allocates nothing is quicker to call and to compile.
    """

    def compiled(function: Function) -> Function:
        dispatcher = njit(_nrt=allocates, **OPTIONS)(function)
        with suppress(RuntimeError):  # Numba found nowhere to write, beside this file or in the user's cache
            dispatcher._cache = Cache(function)

        def compile_once(*_: Any) -> Any:
            with global_compiler_lock, _without_collection():  # two threads may make the first call
                if arguments not in dispatcher.overloads:
                    dispatcher.compile(arguments)
                    dispatcher.disable_compile()
            return dispatcher.overloads[arguments].entry_point

        if arguments:
            dispatcher._compile_for_args = compile_once
        return cast(Function, dispatcher)

    return compiled


@cache
def unchecked(function: Function) -> Function:
    """A kernel without Numba's look at each argument's type, which takes a fifth of a small fit."""
    return cast(Function, cast(Any, function)._compile_for_args())


@contextmanager
def _without_collection() -> Iterator[None]:
    """The compiler makes millions of objects, and Python's collector would go through them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class HelperLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Each kernel takes its own copy of a helper. To optimise and assemble it here too takes a third longer."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # keeps the copy for kernels
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # LLVM emits no code for it
        super()._finalize_final_module()


class HelperCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: None, *rest: Any) -> None:
        super().__init__(typing, target, HelperLibrary(target.codegen(), "helper"), *rest)


def helper(function: Function) -> Function:
    """A function that only kernels call. It may not allocate, and so spends nothing on counting references."""
    return cast(Function, njit(no_cpython_wrapper=True, _nrt=False, pipeline_class=HelperCompiler, **OPTIONS)(function))
