"""One description of an array that every library can create, and its spellings in both formats."""

import base64
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

# A codec is its id and its settings, as numcodecs names them.
Codec = tuple[str, dict[str, Any]]

ARRAY_CODECS = {"transpose", "scale_offset", "delta", "fixedscaleoffset", "quantize", "bitround", "astype"}
ARRAY_CODECS |= {"packbits"}
SERIALIZERS = {"bytes", "sharding_indexed"}
COMPRESSORS = {"blosc", "zstd", "gzip", "zlib", "lz4", "bz2", "lzma"}
_PLAIN_NAMES = {"transpose", "scale_offset", "blosc", "zstd", "gzip", "crc32c", *SERIALIZERS}

BIG_ENDIAN: Codec = ("bytes", {"endian": "big"})


def blosc(cname: str, shuffle: int, blocksize: int = 0, clevel: int = 3) -> Codec:
    return "blosc", {"cname": cname, "clevel": clevel, "shuffle": shuffle, "blocksize": blocksize}


def transpose(*order: int) -> Codec:
    return "transpose", {"order": list(order)}


def sharding(chunks: tuple[int, ...], *codecs: Codec, index: str = "end", checksum: bool = True) -> Codec:
    return "sharding_indexed", {"chunks": chunks, "codecs": codecs, "index": index, "checksum": checksum}


def fill_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        return fill_json(value.tobytes() if isinstance(value, np.void) else value.item())
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, complex):
        return [fill_json(value.real), fill_json(value.imag)]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value


@dataclass(frozen=True)
class Spec:
    format: int
    type: Any = "float32"  # what np.dtype() takes, or "string", "bytes" or "bfloat16"
    codecs: tuple[Codec, ...] = ()
    shape: tuple[int, ...] = (13, 10, 7)
    chunks: tuple[Any, ...] = (6, 4, 4)  # as stored; a list for an axis makes the grid rectilinear
    fill: Any = None  # None is null in format 2, and zero or not-a-time in format 3
    key_style: str | None = None

    @property
    def is_variable(self) -> bool:
        return self.type in ("string", "bytes")

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type in memory."""
        if self.type == "bfloat16":
            import ml_dtypes

            return np.dtype(ml_dtypes.bfloat16)
        return np.dtype(object if self.is_variable else self.type)

    @property
    def stored_dtype(self) -> np.dtype[Any]:
        return self.dtype.newbyteorder(">") if self.format == 2 and BIG_ENDIAN in self.codecs else self.dtype

    @property
    def fill_element(self) -> Any:
        """What an unwritten element reads as."""
        if self.is_variable:
            return self.fill or ("" if self.type == "string" else b"")
        if self.fill is None and self.dtype.kind in "Mm":
            return np.array("NaT", self.dtype)[()]
        return (np.zeros((), self.dtype) if self.fill is None else np.array(self.fill, self.dtype))[()]

    @property
    def order(self) -> str:
        return "F" if self.format == 2 and any(name == "transpose" for name, _ in self.codecs) else "C"

    @property
    def separator(self) -> str:
        return self.key_style[-2] if self.key_style else "/" if self.format == 3 else "."

    @property
    def key_encoding(self) -> dict[str, Any]:
        name = "v2" if self.format == 2 or (self.key_style or "c")[0] != "c" else "default"
        return {"name": name, "configuration": {"separator": self.separator}}

    @property
    def vlen_codec(self) -> str:
        return "vlen-utf8" if self.type == "string" else "vlen-bytes"

    def codec_names(self, codecs: tuple[Codec, ...] | None = None) -> set[str]:
        names = set()
        for name, settings in self.codecs if codecs is None else codecs:
            names |= {name} | self.codec_names(settings.get("codecs", ()))
        return names

    def v2_codecs(self) -> tuple[list[dict[str, Any]], dict[str, Any] | None]:
        """The filters and the compressor."""
        codecs = [{"id": name, **more} for name, more in self.codecs if name not in ("transpose", "bytes")]
        compressor = codecs.pop() if codecs and codecs[-1]["id"] in COMPRESSORS else None
        return [{"id": self.vlen_codec}] * self.is_variable + codecs, compressor

    def v3_stages(self, codecs: tuple[Codec, ...] | None = None) -> tuple[list[Any], Any, list[Any]]:
        """The filters, the serializer and the compressors."""
        filters, compressors = [], []
        serializer = self._v3_codec("bytes", {"endian": "little"})
        if self.is_variable:
            serializer = {"name": self.vlen_codec, "configuration": {}}
        for name, settings in self.codecs if codecs is None else codecs:
            if name in SERIALIZERS:
                serializer = self._v3_codec(name, settings)
            else:
                (filters if name in ARRAY_CODECS else compressors).append(self._v3_codec(name, settings))
        return filters, serializer, compressors

    def _v3_list(self, codecs: tuple[Codec, ...]) -> list[Any]:
        filters, serializer, compressors = self.v3_stages(codecs)
        return [*filters, serializer, *compressors]

    def _v3_codec(self, name: str, settings: dict[str, Any]) -> dict[str, Any]:
        if name == "crc32c":
            return {"name": name}
        if name == "blosc":
            shuffle = ("noshuffle", "shuffle", "bitshuffle")[settings["shuffle"]]
            settings = settings | {"shuffle": shuffle, "typesize": self.dtype.itemsize}
        elif name == "zstd":
            settings = {"checksum": False} | settings
        elif name == "sharding_indexed":
            index_codecs = [self._v3_codec("bytes", {"endian": "little"})]
            settings = {
                "chunk_shape": list(settings["chunks"]),
                "codecs": self._v3_list(settings["codecs"]),
                "index_codecs": index_codecs + [{"name": "crc32c"}] * settings["checksum"],
                "index_location": settings["index"],
            }
        return {"name": name if name in _PLAIN_NAMES else f"numcodecs.{name}", "configuration": settings}

    def document(self) -> dict[str, Any]:
        """The .zarray or zarr.json. In format 3, only for types that a name alone describes."""
        if self.format == 2:
            filters, compressor = self.v2_codecs()
            dtype = self.stored_dtype
            return {
                "zarr_format": 2,
                "shape": list(self.shape),
                "chunks": list(self.chunks),
                "dtype": self.type if self.type == "bfloat16" else dtype.descr if dtype.names else dtype.str,
                "fill_value": None if self.fill is None else self._fill_json(),
                "order": self.order,
                "filters": filters or None,
                "compressor": compressor,
                "dimension_separator": self.separator,
            }
        grid = {"name": "regular", "configuration": {"chunk_shape": list(self.chunks)}}
        if any(isinstance(lengths, list) for lengths in self.chunks):
            grid = {"name": "rectilinear", "configuration": {"kind": "inline", "chunk_shapes": self.chunks}}
        return {
            "zarr_format": 3,
            "node_type": "array",
            "shape": list(self.shape),
            "data_type": self.type,
            "chunk_grid": grid,
            "chunk_key_encoding": self.key_encoding,
            "fill_value": self._fill_json(),
            "codecs": self._v3_list(self.codecs),
        }

    def _fill_json(self) -> Any:
        if self.dtype.kind in "SV" and self.type != "bfloat16":
            return fill_json(np.array(self.fill_element, self.stored_dtype).tobytes())
        return fill_json(self.fill_element)
