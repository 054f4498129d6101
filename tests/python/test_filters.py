"""What a filter cannot keep is kept from it or refused, and never read back as something else."""

import libzarr
import numpy as np
import pytest

NARROW = "fixedscaleoffset:scale=100,offset=250,astype=uint16"


def declare(store, length=4, *, chunk=None, format=None, dtype="float64", **settings):
    schema = libzarr.Schema(format=format)
    schema.add_dimension("t", length, chunk=chunk)
    schema.add_variable("v", dtype, "t", **settings)
    return store.create_dataset("", schema)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("codec", ["quantize:digits=2", "fixedscaleoffset:scale=2,astype=int16", "delta"])
def test_big_endian_values_survive_a_change_of_format(store, version, codec):
    store.create_array("", shape=3, dtype=">f4", format=version, codec=codec, fill_value=0)[:] = [1, 2, 3]
    target = libzarr.open("memory://", "w")
    libzarr.copy(store, target, format=5 - version)
    assert target[""][:].tolist() == [1, 2, 3]
    assert codec.partition(":")[0] not in target[""].codec


def test_a_filter_for_the_other_byte_order_is_refused(store):
    with pytest.raises(libzarr.ZarrError, match="byte order"):
        store.create_array("", shape=3, dtype=">f4", format=2, codec="delta:dtype=<f4")


@pytest.mark.parametrize("version", [2, 3])
def test_quantize_keeps_the_missing_value(store, version):
    dataset = declare(store, format=version, missing_value=-999.9, codec="quantize:digits=1")
    dataset.write("v", [1.01, np.nan, 2, 3])
    np.testing.assert_array_equal(dataset.read("v"), [1, np.nan, 2, 3])


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("codec", ["astype:encode_dtype=float32", "fixedscaleoffset:scale=4,astype=int32"])
def test_a_missing_value_that_would_become_data_is_refused(store, version, codec):
    dataset = declare(store, format=version, missing_value=-999.9, codec=codec)
    dataset.write("v", [1, 2, 3, 4])
    with pytest.raises(libzarr.ZarrError, match=r"missing value -999\.9"):
        dataset.write("v", [1, np.nan, 2, 3])


def test_delta_lets_no_huge_fill_value_drown_the_data(store):
    array = store.create_array("", shape=(2, 3), chunks=(2, 4), dtype="f4", codec="delta", fill_value=1e20)
    array[...] = [[1, 2, 3], [4, 5, 6]]
    assert array[...].tolist() == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(libzarr.ZarrError, match="difference"):
        array[...] = [[700, 1e10, 700], [4, 5, 6]]


def test_a_step_never_shows_the_padding_of_its_chunk(store):
    dataset = declare(store, None, chunk=4, dtype="float32", codec=NARROW)
    dataset.begin_step()
    dataset.write("v", [287])
    dataset.commit()
    dataset.begin_step()
    with pytest.raises(libzarr.ZarrError, match="not written at step 1"):
        dataset.commit()
    dataset["v"][1] = 288
    dataset.commit()
    dataset.append(dataset)
    assert dataset.read("v").tolist() == [287, 288, 287, 288]


def test_a_variable_that_was_never_written_stops_no_commit(store):
    dataset = declare(store, None, chunk=4, dtype="float32", codec="delta")
    for _ in range(2):
        dataset.begin_step()
        dataset.commit()
    assert dataset.steps == 2


def test_the_missing_value_passes_two_filters(store):
    dataset = declare(store, 2, missing_value=-999.5, codec="astype:encode_dtype=float32+quantize:digits=0")
    dataset.write("v", [np.nan, 1.2])
    np.testing.assert_array_equal(dataset.read("v"), [np.nan, 1])


def test_a_groups_rounding_leaves_integers_alone(store):
    schema = libzarr.Schema({"codec": "bitround:5+zstd", "dimensions": {"t": 2}})
    schema.add_variable("v", "int32", "t", values=[1001, 77777])
    assert store.create_dataset("", schema).read("v").tolist() == [1001, 77777]


@pytest.mark.parametrize("option", ["write_buffer_bytes", "background_bytes"])
@pytest.mark.parametrize("layout", [{"format": 2}, {"format": 3}, {"shards": 8}])
def test_a_value_that_does_not_fit_fails_its_own_write(tmp_path, option, layout):
    with libzarr.open(tmp_path, "w", **{option: "1M"}) as store:
        array = store.create_array("", shape=8, chunks=4, dtype="f4", codec=NARROW, fill_value=250, **layout)
        array[0] = 251
        with pytest.raises(libzarr.ZarrError, match="does not fit"):
            array[1] = 1e6
    assert libzarr.open(tmp_path)[""][:2].tolist() == [251, 250]


@pytest.mark.parametrize(("codec", "values"), [(NARROW, [251, 3e6]), ("delta", [np.nan, 1])])
def test_values_that_a_filter_refuses_replace_nothing(store, codec, values):
    dataset = declare(store, 2, values=[1, 2])
    schema = libzarr.Schema()
    schema.add_variable("v", "float64", "t", values=values, codec=codec)
    with pytest.raises(libzarr.ZarrError, match=r"does not fit|difference"):
        dataset.add(schema, replace=True)
    assert store["v"][:].tolist() == [1, 2]


def test_rounding_an_integer_never_makes_the_fill_value(store):
    array = store.create_array("a", shape=2, dtype="i4", fill_value=1024, codec="bitround:3")
    array[:] = [1000, 500]
    assert array[:].tolist() == [1000, 512]
