"""The frames of schemas/wire.fbs, packed with `struct` because Hermes has no FlatBuffers runtime."""

import json
import struct
from typing import IO, Any, NamedTuple

HELLO, REQUEST, NOTICE, CANCEL, RESULT, FAILURE, PULSE = range(7)
MAX_FRAME_BYTES = 512 * 1024 * 1024

# Size, root offset, a vtable with all six fields, then the table: id, kind and four offsets.
_HEAD = struct.Struct("<II8HiIB3x4I")
_VTABLE = (16, 28, 4, 8, 12, 16, 20, 24)
_TABLE_AT = 20
_U32 = struct.Struct("<I")
_I32 = struct.Struct("<i")
_encode_json = json.JSONEncoder(separators=(",", ":")).encode


class Frame(NamedTuple):
    id: int
    kind: int
    fields: Any
    body: bytes


class WireError(Exception):
    pass


def encode(
    request_id: int, kind: int, method: str = "", home: str = "", fields: Any = None, body: bytes = b""
) -> bytes:
    parts = [b""]
    offsets = []
    # Each offset counts from its own slot, and the first slot is 16 bytes before the table's end.
    distance = 16
    for content in (method.encode(), home.encode(errors="replace"), _encode_json(fields).encode(), body):
        padding = 4 - len(content) % 4
        offsets.append(distance)
        parts += (_U32.pack(len(content)), content, bytes(padding))
        distance += len(content) + padding
    size = _HEAD.size - 4 + distance
    if size > MAX_FRAME_BYTES:
        raise WireError(f"a frame holds at most {MAX_FRAME_BYTES} bytes")
    parts[0] = _HEAD.pack(size, _TABLE_AT, *_VTABLE, _VTABLE[0], request_id, kind, *offsets)
    return b"".join(parts)


def _vector(data: bytes, slot: int) -> bytes:
    start = slot + _U32.unpack_from(data, slot)[0] + 4
    end = start + _U32.unpack_from(data, start - 4)[0]
    if end > len(data):
        raise WireError("a vector runs past the end of its frame")
    return data[start:end]


def decode(data: bytes) -> Frame:
    """Decodes a frame without its size prefix."""
    try:
        table = _U32.unpack_from(data)[0]
        vtable = table - _I32.unpack_from(data, table)[0]
        count = min(6, (data[vtable] - 4) // 2)
        id_at, kind_at, _, _, fields_at, body_at = struct.unpack_from(f"<{count}H", data, vtable + 4) + (0,) * (
            6 - count
        )
        return Frame(
            _U32.unpack_from(data, table + id_at)[0] if id_at else 0,
            data[table + kind_at] if kind_at else HELLO,
            json.loads(_vector(data, table + fields_at)) if fields_at else None,
            _vector(data, table + body_at) if body_at else b"",
        )
    except (struct.error, IndexError, ValueError, RecursionError) as error:
        raise WireError("a frame is malformed") from error


def read(stream: IO[bytes]) -> Frame | None:
    """The next frame, or None at the end of the stream."""
    prefix = stream.read(4)
    if len(prefix) < 4:
        return None
    size = _U32.unpack(prefix)[0]
    if size > MAX_FRAME_BYTES:
        raise WireError(f"a frame claims {size} bytes")
    data = stream.read(size)
    if len(data) < size:
        raise WireError("a frame is cut short")
    return decode(data)
