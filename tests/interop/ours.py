"""Creating the array of a Spec with libzarr."""

import json
from typing import Any

import libzarr
from interop.specs import Codec, Spec


def _codec_text(codecs: tuple[Codec, ...]) -> str:
    parts = []
    for name, settings in codecs:
        pairs = ",".join(f"{key}={json.dumps(value)}" for key, value in settings.items())
        parts.append(f"{name}:{pairs}" if pairs else name)
    return "+".join(parts) or "none"


def create(store: libzarr.Store, spec: Spec, path: str = "") -> libzarr.Array:
    """By the builder, as users do, unless the shards are of a kind that only a document describes."""
    lengths = {axis: edges for axis, edges in enumerate(spec.chunks) if isinstance(edges, list)}
    stored = [edges[0] if isinstance(edges, list) else edges for edges in spec.chunks]
    layout: dict[str, Any] = {"chunks": stored, "codec": _codec_text(spec.codecs)}
    if "sharding_indexed" in spec.codec_names():
        shard = spec.codecs[0][1]
        is_plain = len(spec.codecs) == 1 and shard["index"] == "end" and shard["checksum"] and spec.shape
        if not is_plain or "sharding_indexed" in spec.codec_names(shard["codecs"]):
            return store.create_array_json(path, spec.document())
        layout = {"shards": stored, "chunks": shard["chunks"], "codec": _codec_text(shard["codecs"])}
    return store.create_array(
        path,
        shape=spec.shape,
        dtype=spec.type,
        chunk_lengths=lengths,
        fill_value=spec.fill,
        format=spec.format,
        key_style=spec.key_style,
        **layout,
    )
