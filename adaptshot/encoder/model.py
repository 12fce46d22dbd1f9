"""An encoder file, ready to turn pixels into features."""

import base64
import hashlib
import os
from functools import cache, lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from adaptshot.arrays import Pixels
from adaptshot.encoder.runtime import open_session, usable_cores
from adaptshot.errors import DeviceError, EncoderError, InputError

BUNDLED = Path(__file__).parent.parent / "data" / "encoder.onnx"

# Features are whole numbers with a squared length under 2**24. Every float32 dot product of two
# is then exact, so answers depend on neither the order of the examples nor the BLAS in use.
FEATURE_SCALE = 4000

SIGNATURE_BITS = 256
_SAME_LEAF_BITS = 40  # signatures this close come from features about 0.88 alike


def signature(features: NDArray[Any]) -> bytes:
    """A few bytes that are nearly the same for nearly the same features (d,)."""
    buckets, signs = _hashing(len(features))
    return np.packbits(np.bincount(buckets, signs * features, SIGNATURE_BITS) > 0).tobytes()


@cache
def _hashing(length: int) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    # SHAKE rather than a random generator, whose stream may change between NumPy versions.
    noise = np.frombuffer(hashlib.shake_128(b"signature").digest(2 * length), np.uint8)
    return noise[:length], np.where(noise[length:] < 128, 1, -1).astype(np.float32)


class Encoder:
    """Thread-safe, and small enough when pickled to send to the workers of a cluster."""

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        device: str = "cpu",
        threads: int | None = None,
        gpu_memory_limit_mb: int | None = None,
        allow_cpu_fallback: bool = False,
    ) -> None:
        for option, value in {"threads": threads, "gpu_memory_limit_mb": gpu_memory_limit_mb}.items():
            if value is not None and not (isinstance(value, Integral) and value >= 1):
                raise InputError(f"{option} is {value!r}. Give a whole number, 1 or more.")
        self.threads = threads or min(usable_cores(), 8)
        self.name = "the bundled encoder" if path is None else Path(path).name
        try:
            self._model = None if path is None else Path(path).expanduser().read_bytes()
            self._options = (device, gpu_memory_limit_mb, allow_cpu_fallback)
            self._start()
        except DeviceError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower class
            raise EncoderError(
                f"{self.name} cannot be used as an encoder ({error}). "
                "Give a file that `adaptshot finetune` wrote."
            ) from error

    def _start(self) -> None:
        # A GPU is opened afresh, so that each learner hears of a fallback.
        opener = _open_shared if self._options[0] == "cpu" else _open
        self._session, self.device, self.identity = opener(self._model, *self._options)
        notes = self._session.get_modelmeta().custom_metadata_map
        if "temperature" not in notes:
            raise ValueError("it is another kind of model")
        self.size: int = self._session.get_inputs()[0].shape[1]
        self.temperature = float(notes["temperature"])
        trained_on = np.frombuffer(base64.b64decode(notes.get("trained_on", "")), np.uint8)
        self._trained_on = trained_on.reshape(-1, SIGNATURE_BITS // 8)

    def features(self, pixels: Pixels) -> NDArray[np.int16]:
        """The features (d,) of pixels (size, size, 3), of length `FEATURE_SCALE`."""
        (unit,) = self._session.run(None, {"photo": pixels[None]})
        return np.asarray(np.rint(unit[0] * FEATURE_SCALE), dtype=np.int16)

    def was_trained_on(self, features: NDArray[np.int16]) -> bool:
        """Whether these are the features of a photo that trained this encoder, or of a repeat."""
        differing = self._trained_on ^ np.frombuffer(signature(features), np.uint8)
        distances = np.bitwise_count(differing.view(np.uint64)) @ np.ones(4, np.uint16)
        return bool((distances <= _SAME_LEAF_BITS).any())

    def __getstate__(self) -> tuple[Any, ...]:
        return self.name, self.threads, self._model, self._options

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.name, self.threads, self._model, self._options = state
        self._start()


def _open(
    model: bytes | None, device: str, memory_limit_mb: int | None, fallback: bool
) -> tuple[Any, str, str]:
    model = BUNDLED.read_bytes() if model is None else model
    session, device = open_session(
        model, device=device, gpu_memory_limit_mb=memory_limit_mb, allow_cpu_fallback=fallback
    )
    return session, device, hashlib.sha256(model).hexdigest()[:16]


_open_shared = lru_cache(maxsize=2)(_open)
