"""zfp's own Python module as a peer. It runs in a worker, and takes bytes, since its NumPy may be older."""

import numpy as np
import zfpy


def compress(data: bytes, dtype: str, shape: tuple[int, ...], mode: dict[str, float], header: bool) -> bytes:
    return zfpy.compress_numpy(np.frombuffer(data, dtype).reshape(shape).copy(), write_header=header, **mode)


def decompress(stream: bytes) -> bytes:
    return zfpy.decompress_numpy(stream).tobytes()
