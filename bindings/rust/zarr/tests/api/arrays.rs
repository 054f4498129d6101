use std::thread;

use zarr::ErrorKind::{Corrupt, Exists, Limit, NoMemory, OutOfRange, Unsupported};
use zarr::{Array, ArrayBuilder, DataType, Format, IRREGULAR, Mode, Result, Store, WHOLE};

use crate::fixtures::{fails, folder, memory, refused, table};

#[test]
fn an_array_has_the_settings_of_its_builder() -> Result<()> {
    let array = ArrayBuilder::new(DataType::Int16, &[8, 6])
        .chunks(&[2, WHOLE])
        .shards(&[4, WHOLE])
        .codec("gzip:7")
        .fill_value(-9.0)
        .dimension_names(&["y", ""])
        .key_style("c.0.0")
        .attrs_json(r#"{"units": "K"}"#)
        .create(&memory(), "a")?;
    assert_eq!((array.rank()?, array.shape()?), (2, vec![8, 6]));
    assert_eq!((array.chunks()?, array.shards()?), (vec![2, 6], Some(vec![4, 6])));
    assert_eq!((array.data_type()?, array.element_bytes()?), (DataType::Int16, 2));
    assert!(array.codec()?.starts_with("gzip") && array.codec()?.contains('7'));
    assert_eq!((array.has_fill_value()?, array.fill_value::<i64>()?), (true, -9));
    assert_eq!(array.dimension_names()?, ["y", ""]);
    assert_eq!((array.format()?, array.memory_bytes()?), (Format::V3, 96));
    assert_eq!(array.chunk(&[1, 0])?.key()?, "c.1.0");
    assert_eq!(array.attrs().get::<String>("units")?, "K");
    assert_eq!(format!("{array:?}"), r#"Array { type: "int16", shape: [8, 6], .. }"#);
    Ok(())
}

#[test]
fn format_2_can_have_no_fill_value() -> Result<()> {
    let builder = ArrayBuilder::new(DataType::Float32, &[2]).format(Format::V2).no_fill_value();
    let array = builder.create(&memory(), "")?;
    assert_eq!((array.format()?, array.has_fill_value()?, array.shards()?), (Format::V2, false, None));
    assert_eq!(array.read_all::<f32>()?, [0.0, 0.0]);
    Ok(())
}

#[test]
fn chunks_may_differ_in_length() -> Result<()> {
    let months = || ArrayBuilder::new(DataType::Int8, &[59, 4]).chunk_lengths(0, &[31, 28]);
    let plain = months().create(&memory(), "")?;
    assert_eq!(plain.chunks()?, [IRREGULAR, 4]);
    assert_eq!(plain.chunk(&[1, 0])?.shape(), [28, 4]);
    let sharded = months().chunks(&[1, 2]).shards(&[1, 4]).create(&memory(), "")?;
    assert_eq!(sharded.shards()?, Some(vec![IRREGULAR, 4]));
    Ok(())
}

#[test]
fn a_builder_reports_its_first_bad_setting_and_writes_nothing() -> Result<()> {
    let store = memory();
    let start = || ArrayBuilder::new(DataType::Int8, &[4]);
    refused(start().chunks(&[1, 1]).codec("a\0").create(&store, ""), "chunks");
    refused(start().dimension_names(&["x", "y"]).open_or_create(&store, ""), "rank");
    refused(start().chunks(&[WHOLE - 1]).create(&store, ""), "too large");
    refused(ArrayBuilder::new("float31", &[4]).create(&store, ""), "float31");
    refused(ArrayBuilder::new(DataType::Raw, &[4]).create(&store, ""), "by name");
    refused(ArrayBuilder::new(DataType::Int8, &[1; 33]).create(&store, ""), "32");
    fails(start().codec("nonesuch").create(&store, ""), Unsupported, "nonesuch");
    assert!(store.keys("")?.is_empty());
    Ok(())
}

#[test]
fn open_or_create_keeps_an_array_that_suits() -> Result<()> {
    let (store, builder) = (memory(), ArrayBuilder::new(DataType::Int8, &[1]));
    builder.open_or_create(&store, "a")?.write_all(&[3])?;
    assert_eq!(builder.open_or_create(&store, "a")?.read_all::<i8>()?, [3]);
    fails(builder.create(&store, "a"), Exists, "a");
    Ok(())
}

#[test]
fn boxes_are_in_c_order() -> Result<()> {
    let array = table(&memory())?;
    assert_eq!(array.read::<i32>(&[1, 2], &[2, 2])?, [12, 13, 22, 23]);
    array.write(&[1, 2], &[2, 1], &[-1.9, -2.0])?;
    let mut tile = [0.0_f64; 4];
    array.read_into(&[1, 2], &[2, 2], &mut tile)?;
    assert_eq!(tile, [-1.0, 13.0, -2.0, 23.0]);
    assert_eq!(array.read::<i32>(&[4, 0], &[0, 5])?, []);
    Ok(())
}

#[test]
fn rank_0_holds_one_element() -> Result<()> {
    let array = ArrayBuilder::new(DataType::Float64, &[]).create(&memory(), "")?;
    array.write(&[], &[], &[2.5])?;
    assert_eq!((array.shape()?, array.read_all::<f64>()?), (vec![], vec![2.5]));
    Ok(())
}

#[test]
fn a_wrong_box_or_buffer_is_refused() -> Result<()> {
    let array = table(&memory())?;
    refused(array.read::<i32>(&[0, 0], &[1]), "start and count differ in length: 2 and 1");
    refused(array.write(&[0], &[1, 1], &[1]), "start and count");
    refused(array.read::<i32>(&[0], &[1]), "rank");
    refused(array.read::<i32>(&[4, 0], &[1, 1]), "past the end");
    refused(array.read::<i32>(&[usize::MAX, 0], &[1, 1]), "too large");
    refused(array.read_into(&[0, 0], &[1, 2], &mut [0; 3]), "12");
    refused(array.write_all(&[0; 19]), "76");
    refused(array.append(1 << 31, 1, &[0; 5]), "too large");
    fails(array.write(&[0, 0], &[1, 1], &[f64::NAN]), OutOfRange, "int32");
    Ok(())
}

#[test]
fn an_array_too_large_for_memory_is_an_error() -> Result<()> {
    let create = |shape| ArrayBuilder::new(DataType::Int64, shape).create(&memory(), "");
    fails(create(&[1 << 32, 1 << 32])?.read_all::<i64>(), Limit, "too large for memory");
    fails(create(&[1 << 31, 1 << 31])?.read_all::<i64>(), NoMemory, "no memory");
    fails(create(&[1 << 29, 1 << 29])?.read_all::<i64>(), NoMemory, "no memory");
    assert_eq!(create(&[1 << 40, 0])?.read_all::<i64>()?, []);
    Ok(())
}

#[test]
fn a_damaged_chunk_gives_no_values() -> Result<()> {
    let store = memory();
    let array = table(&store)?;
    store.put("c/1/1", "damaged")?;
    fails(array.read_all::<i32>(), Corrupt, "c/1/1");
    Ok(())
}

#[test]
fn arrays_shrink_and_grow() -> Result<()> {
    let array = table(&memory())?;
    array.resize(&[2, 2])?;
    array.append(0, 1, &[7, 8])?;
    array.append_strided(1, 1, &[-2, 1], 4, &[6, 0, 5, 0, 4])?;
    assert_eq!(array.read_all::<i32>()?, [0, 1, 4, 10, 11, 5, 7, 8, 6]);
    refused(array.append_strided(1, 1, &[2, 1], 0, &[0; 4]), "buffer");
    Ok(())
}

#[test]
fn storage_counts_what_was_written() -> Result<()> {
    let array = ArrayBuilder::new(DataType::Int16, &[10]).chunks(&[4]).codec("none").create(&memory(), "")?;
    array.write(&[7], &[2], &[1, 2])?;
    let storage = array.storage()?;
    assert_eq!((storage.chunks, storage.bytes, array.stored_elements()?), (2, 16, 6));
    Ok(())
}

#[test]
fn a_document_creates_a_twin() -> Result<()> {
    let twin = Array::create_json(&memory(), "twin", &table(&memory())?.metadata_json()?)?;
    assert_eq!((twin.shape()?, twin.chunks()?), (vec![4, 5], vec![2, 3]));
    Ok(())
}

#[test]
fn a_peer_writes_past_the_stored_shape() -> Result<()> {
    let path = folder("peer");
    let leader = table(&Store::open(&path, Mode::Replace)?)?;
    let peer =
        Array::open_metadata(&Store::open(&path, Mode::ReadWrite)?, "", &leader.metadata_json()?, None)?;
    peer.assume_length(0, Some(5))?;
    peer.write(&[4, 0], &[1, 2], &[40, 41])?;
    peer.assume_length(0, None)?;
    assert_eq!(peer.shape()?, [4, 5]);
    leader.resize(&[5, 5])?;
    peer.refresh()?;
    assert_eq!(peer.read::<i32>(&[4, 0], &[1, 3])?, [40, 41, 0]);
    Ok(())
}

#[test]
fn a_whole_read_is_consistent_while_another_thread_appends() -> Result<()> {
    let array = ArrayBuilder::new(DataType::UInt32, &[0]).chunks(&[16]).create(&memory(), "")?;
    thread::scope(|scope| {
        let writer = scope.spawn(|| (0..100).try_for_each(|value| array.append(0, 1, &[value])));
        while !writer.is_finished() {
            let values = array.read_selection::<usize>(&zarr::Selection::all())?;
            assert!(values.iter().copied().eq(0..values.len()));
        }
        writer.join().unwrap()
    })
}
