"""Programs have these values compiled in, so they never change. New constants are added here."""

from bindings.headers import CONSTANTS

# Each is numbered from 0.
STATUSES = """OK INVALID_ARGUMENT NOT_FOUND EXISTS WRONG_KIND READ_ONLY DENIED IO CORRUPT UNSUPPORTED
OUT_OF_RANGE LIMIT NO_MEMORY CANCELLED INTERNAL"""
TYPES = """STORED BOOL INT8 INT16 INT32 INT64 UINT8 UINT16 UINT32 UINT64 FLOAT16 BFLOAT16 FLOAT32 FLOAT64
COMPLEX64 COMPLEX128 DATETIME64 TIMEDELTA64 STRING BYTES FIXED_BYTES FIXED_UTF32 RAW STRUCT"""
KINDS = "KIND_ABSENT KIND_ARRAY KIND_GROUP"
OTHERS = {"MAX_RANK": 32, "GROWING": -1, "IRREGULAR": -2, "DATE_PARTS": 7}


def test_the_constants_have_their_released_values():
    numbered = {name: i for names in (STATUSES, TYPES, KINDS) for i, name in enumerate(names.split())}
    assert {f"ZARR_{name}": value for name, value in (numbered | OTHERS).items()} == CONSTANTS
