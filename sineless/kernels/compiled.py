"""The one way that kernels are compiled."""

import hashlib
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
import platformdirs


def _cache_folder() -> str:
    # numba checks only a kernel's own file, so it would keep stale code after a change to a
    # kernel that it calls. Naming the folder after all kernel sources rules that out.
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    with_kernels = (text for text in sources if b"kernels.compiled" in text or b"numba" in text)
    digest = hashlib.sha256(b"".join(with_kernels))
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("sineless")
    return str(Path(root, f"kernels-{digest.hexdigest()[:12]}"))


_CACHE_FOLDER = _cache_folder()
_swapping = threading.Lock()

# Sums may be reordered and fused, which lets them vectorise. NaN and infinity keep their meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


# For indices in hot loops. It spares numba the check for negative ones, which stops vectorisation.
unsigned: Any = np.uint64
# For a constant argument, which numba would otherwise compile a separate version for.
signed: Any = np.int64


def kernel[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a function. It releases the GIL, so `parallel_map` can spread it over cores."""
    # numba has one cache folder for the whole process, and reads it only here.
    with _swapping:
        users_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE_FOLDER
        try:
            return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
        finally:
            numba.config.CACHE_DIR = users_folder


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a helper into its callers, for loops in which a call would cost more than the work.

    It cannot allocate: reference counting is off, since threads would contend for the counts.
    """
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))
