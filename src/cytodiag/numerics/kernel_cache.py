"""Numba's cache of compiled kernels, made so that a fault in it costs only a compilation."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core.caching import CompileResultCacheImpl, FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys
from numba.core.serialize import dumps


class _ReadOnly:
    def ensure_cache_path(self) -> None:
        """Numba's test of a place is to write to it."""


class _Anywhere(CompileResultCacheImpl):
    """Where none of Numba's places can be written, one may still hold kernels to read."""

    _places = CompileResultCacheImpl._locator_classes
    _locator_classes = (*_places, *(type("ReadOnly", (_ReadOnly, p), {}) for p in _places))  # type: ignore[assignment]


class _SealedFiles(IndexDataCacheFile):
    def save(self, key: Any, data: Any) -> None:
        code = dumps(data)
        with suppress(Exception):  # a full or read-only disk, or a damaged index on one
            super().save(key, (self._seal(key, code), code))

    def load(self, key: Any) -> Any:
        try:
            seal, code = super().load(key) or (None, b"")
            return pickle.loads(code) if seal == self._seal(key, code) else None
        except Exception:  # unpickling damaged bytes may raise anything
            with suppress(OSError):
                self.flush()
            return None

    def _seal(self, key: Any, code: bytes) -> tuple[Any, ...]:
        """Damaged machine code would crash, and a save that was cut short can leave the index
        pointing at the code for other types or for an earlier source."""
        return zlib.crc32(code), key, self._source_stamp, self._version


class KernelCache(FunctionCache):
    _impl_class = _Anywhere

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.sealed"  # plain Numba could not read these files
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _SealedFiles(self.cache_path, name, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that it can compile, which a compiled kernel never needs."""
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)
