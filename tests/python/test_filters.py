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


@pytest.mark.parametrize("version", [2, 3])
def test_quantize_turns_no_data_into_the_missing_value(store, version):
    dataset = declare(store, format=version, missing_value=0, codec="quantize:digits=1")
    dataset.write("v", [0.01, -0.01, np.nan, 1.01])
    np.testing.assert_array_equal(dataset.read("v"), [0.01, -0.01, np.nan, 1])


def test_data_that_would_become_the_missing_value_are_refused(store):
    dataset = declare(store, 2, missing_value=-999, codec="fixedscaleoffset:scale=1,astype=int16")
    with pytest.raises(libzarr.ZarrError, match=r"-999\.2 would be stored as the missing value"):
        dataset.write("v", [-999.2, 1])
    dataset.write("v", [np.nan, 1.2])
    np.testing.assert_array_equal(dataset.read("v"), [np.nan, 1])


@pytest.mark.parametrize(("offset", "zero"), [(0, 0), (273.14, 0.04)])
def test_a_plain_arrays_fill_value_of_zero_is_data(store, offset, zero):
    codec = f"fixedscaleoffset:scale=10,offset={offset},astype=int16"
    array = store.create_array("", shape=2, dtype="f8", format=2, fill_value=0, codec=codec)
    array[0] = 0.01
    assert array[:].tolist() == pytest.approx([zero, zero])


def test_delta_lets_no_huge_fill_value_drown_the_data(store):
    array = store.create_array("", shape=(2, 3), chunks=(2, 4), dtype="f4", codec="delta", fill_value=1e20)
    array[...] = [[1, 2, 3], [4, 5, 6]]
    assert array[...].tolist() == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(libzarr.ZarrError, match="difference"):
        array[...] = [[700, 1e10, 700], [4, 5, 6]]


@pytest.mark.parametrize(
    ("dtype", "codec", "fill"), [("f4", "delta", -9999999), ("f8", "delta:astype=float32", 1e15)]
)
def test_delta_pads_an_edge_with_no_fill_value_that_costs_digits(store, dtype, codec, fill):
    array = store.create_array("", shape=(2, 3), chunks=(2, 4), dtype=dtype, codec=codec, fill_value=fill)
    array[...] = [[1, 2, 3], [4.25, 5, 6]]
    assert array[...].tolist() == [[1, 2, 3], [4.25, 5, 6]]


@pytest.mark.parametrize("values", [[700, 1e10, 5], [1e10 + 300, 300, 5]])
def test_delta_counts_the_digits_of_the_stored_type(store, values):
    array = store.create_array("", shape=3, dtype="f8", codec="delta:astype=float32", fill_value=0)
    with pytest.raises(libzarr.ZarrError, match="difference"):
        array[:] = values


def test_a_step_never_shows_the_padding_of_its_chunk(store):
    dataset = declare(store, None, chunk=4, dtype="float32", codec=NARROW)
    dataset.begin_step()
    dataset.write("v", [287])
    dataset.commit()
    dataset.begin_step()
    with pytest.raises(libzarr.ZarrError, match="not written whole at step 1"):
        dataset.commit()
    dataset["v"][1] = 288
    dataset.commit()
    dataset.append(dataset)
    assert dataset.read("v").tolist() == [287, 288, 287, 288]


def test_a_refused_write_leaves_its_step_unwritten(store):
    dataset = declare(store, None, chunk=4, dtype="float32", codec=NARROW)
    dataset.begin_steps(count=2)
    dataset["v"][:] = [287, 288]
    dataset.commit()
    dataset.begin_step()
    with pytest.raises(libzarr.ZarrError, match="does not fit"):
        dataset.write("v", [1e6])
    with pytest.raises(libzarr.ZarrError, match="not written whole at step 2"):
        dataset.commit()
    dataset.write("v", [289])
    dataset.commit()
    assert dataset.read("v").tolist() == [287, 288, 289]


def declare_rows(store, **settings):
    schema = libzarr.Schema()
    schema.add_dimension("t", None, chunk=4)
    schema.add_dimension("x", 4, chunk=2)
    schema.add_variable("v", "float32", ("t", "x"), codec=NARROW, **settings)
    return store.create_dataset("", schema)


@pytest.mark.parametrize("option", ["cache_bytes", "write_buffer_bytes", "background_bytes"])
@pytest.mark.parametrize("settings", [{}, {"shards": (8, 4)}])
@pytest.mark.parametrize("written", [slice(0, 0), slice(0, 2), slice(1, 4), slice(0, 3)])
def test_no_part_of_a_step_shows_padding(tmp_path, option, settings, written):
    with libzarr.open(tmp_path, "w", **{option: "1M"}) as store:
        dataset = declare_rows(store, **settings)
        dataset.begin_step()
        dataset.write("v", [[287, 288, 289, 290]])
        dataset.commit()
        dataset.begin_step()
        dataset["v"][1, written] = 287
        with pytest.raises(libzarr.ZarrError, match="not written whole at step 1"):
            dataset.commit()
        dataset["v"][1, : written.start] = dataset["v"][1, written.stop :] = 287
        dataset.commit()
    assert libzarr.open(tmp_path)["v"][1].tolist() == [287] * 4


def test_padding_is_found_in_any_chunk_and_absent_ones_have_none(store):
    dataset = declare_rows(store)
    dataset.begin_step()
    dataset["v"][0, 2:] = 300
    dataset.commit()
    dataset.begin_step()
    with pytest.raises(libzarr.ZarrError, match="not written whole at step 1"):
        dataset.commit()
    dataset["v"][1, 2:] = 300
    dataset.commit()
    np.testing.assert_array_equal(dataset.read("v"), [[0, 0, 300, 300]] * 2)


def test_another_writer_may_fill_the_steps(tmp_path):
    dataset = declare_rows(libzarr.open(tmp_path, "w", cache_bytes="1M"))
    rows = (287 + np.arange(12)).reshape(3, 4).tolist()
    for step, row in enumerate(rows):
        dataset.begin_step()
        if step > 0:
            with pytest.raises(libzarr.ZarrError, match="not written whole"):
                dataset.commit()
        with libzarr.open(tmp_path, "r+") as other:
            array = other.array_from_metadata("v", dataset["v"].metadata)
            array.assume_length(0, step + 1)
            array[step] = row
        dataset.commit()
    assert dataset.read("v").tolist() == rows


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


@pytest.mark.parametrize("shape", [(70001,), (3, 40000), (301, 7, 33)])
def test_a_buffered_write_is_checked_to_its_last_value(shape):
    store = libzarr.open("memory://", "w", write_buffer_bytes="8M")
    array = store.create_array("", shape=shape, dtype="f4", codec=NARROW, fill_value=250)
    values = np.full(shape, 251.0, order="F")[::-1]
    array[...] = values
    values[(-1,) * len(shape)] = 1e6
    with pytest.raises(libzarr.ZarrError, match="does not fit"):
        array[...] = values
    store.flush()
    assert (array[...] == 251).all()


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


@pytest.mark.parametrize(
    ("dtype", "codec", "values"),
    [("i4", "delta:astype=int8", [1, 200]), ("i1", "scale_offset:scale=2", [1, 64])],
)
def test_integers_never_wrap_around(store, dtype, codec, values):
    array = store.create_array("", shape=2, dtype=dtype, codec=codec)
    array[:] = [1, 63]
    with pytest.raises(libzarr.ZarrError, match="does not fit"):
        array[:] = values
    assert array[:].tolist() == [1, 63]


def test_a_buffered_chunk_of_only_the_fill_value_needs_no_filter():
    with libzarr.open("memory://", "w", write_buffer_bytes="1M") as store:
        array = store.create_array("", shape=4, chunks=2, dtype="f4", codec=NARROW, fill_value=-1)
        array[:] = [-1, -1, 251, 252]
        with pytest.raises(libzarr.ZarrError, match="does not fit"):
            array[:] = [-1, -1, 251, 1e6]
        assert array[:].tolist() == [-1, -1, 251, 252]


def test_a_step_may_be_written_in_tiles_and_absent_chunks_may_be_errors():
    with libzarr.open("memory://", "w", missing_chunks="error") as store:
        dataset = declare_rows(store)
        dataset.begin_step()
        dataset["v"][0, :2] = 300
        dataset.commit()
        dataset.begin_steps(count=2)
        for tile in (2, 1), (1, 0), (2, 0), (1, 1):
            dataset["v"][tile] = 300
        dataset.commit()
        assert dataset["v"][:, :2].tolist() == [[300, 300]] * 3
