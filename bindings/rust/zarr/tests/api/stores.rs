use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::{fs, io};

use zarr::ErrorKind::{Exists, NotFound, ReadOnly, WrongKind};
use zarr::{Array, ArrayBuilder, DataType, Format, Group, Mode, NodeKind, Options, Result, Store};

use crate::fixtures::{fails, folder, memory, refused, table};

#[test]
fn each_mode_treats_a_present_and_an_absent_store_its_own_way() -> Result<()> {
    let path = folder("modes").join("störe.zarr");
    fails(Store::open(&path, Mode::Read), NotFound, "störe.zarr");
    fails(Store::open(&path, Mode::ReadWrite), NotFound, "störe.zarr");
    table(&Store::open(&path, Mode::CreateNew)?)?.close()?;
    fails(Store::open(&path, Mode::CreateNew), Exists, "störe.zarr");
    fails(Store::open(&path, Mode::Read)?.put("key", "value"), ReadOnly, "störe.zarr");
    Store::open(&path, Mode::ReadWrite)?.put("key", "value")?;
    assert_eq!(Store::open(&path, Mode::OpenOrCreate)?.get("key")?, b"value");
    fails(Store::open(&path, Mode::Replace), Exists, "key");
    std::fs::remove_file(path.join("key")).unwrap();
    assert_eq!(Store::open(&path, Mode::Replace)?.node_kind("")?, None);
    Store::open(path.with_file_name("other"), Mode::OpenOrCreate)?.close()
}

#[test]
fn text_that_c_cannot_carry_is_refused() {
    let path = folder("text").join(OsStr::from_bytes(b"caf\xe9"));
    refused(Store::open(&path, Mode::Replace), "not UTF-8");
    refused(Store::open("memory://\0x", Mode::Replace), "NUL at byte 9");
    refused(Group::create(&memory(), "a\0b"), "NUL at byte 1");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 0);
}

#[test]
fn options_reach_the_library_and_hide_their_values() -> Result<()> {
    let open = |options| Store::open_with("memory://", Mode::Replace, &options);
    refused(open(Options::new().set("thread", 2)), "did you mean \"threads\"");
    let strict = open(Options::new().set("threads", 1).set("missing_chunks", "error"))?;
    fails(ArrayBuilder::new(DataType::Int8, &[1]).create(&strict, "")?.read_all::<i8>(), NotFound, "c/0");
    assert_eq!(format!("{:?}", Options::new().set("bearer_token", "hush")), "Options([\"bearer_token\"])");
    Ok(())
}

#[test]
fn buffered_values_are_stored_by_each_flush_and_by_a_drop() -> Result<()> {
    let path = folder("buffer");
    let store = Store::open_with(&path, Mode::Replace, &Options::new().set("write_buffer_bytes", "1M"))?;
    let array = ArrayBuilder::new(DataType::Int8, &[5]).create(&store, "")?;
    let seen = || Array::open(&Store::open(&path, Mode::Read)?, "")?.read_all::<i8>();
    array.write(&[0], &[1], &[1])?;
    assert_eq!(seen()?, [0; 5]);
    array.flush()?;
    assert_eq!(seen()?, [1, 0, 0, 0, 0]);
    array.write(&[1], &[1], &[2])?;
    store.flush_chunks()?;
    assert_eq!(seen()?, [1, 2, 0, 0, 0]);
    array.write(&[2], &[1], &[3])?;
    store.flush()?;
    assert_eq!(seen()?, [1, 2, 3, 0, 0]);
    array.write(&[3], &[1], &[4])?;
    drop(array);
    assert_eq!(seen()?, [1, 2, 3, 4, 0]);
    Ok(())
}

#[test]
fn close_reports_a_failed_flush() -> Result<()> {
    let parent = folder("close");
    let store = Store::open(parent.join("a.zip"), Mode::Replace)?;
    Group::create(&store, "")?.close()?;
    fs::remove_dir_all(&parent).unwrap();
    fs::write(&parent, "in the way").unwrap();
    let closed = store.close();
    fs::remove_file(&parent).unwrap();
    assert!(closed.unwrap_err().to_string().contains("a.zip"));
    Ok(())
}

#[test]
fn an_array_outlives_its_store() -> Result<()> {
    let path = folder("outlive").join("a.zip");
    let store = Store::open(&path, Mode::Replace)?;
    let array = table(&store)?;
    store.close()?;
    array.write(&[0, 0], &[1, 1], &[7])?;
    array.close()?;
    assert_eq!(Array::open(&Store::open(&path, Mode::Read)?, "")?.read::<i32>(&[0, 0], &[1, 2])?, [7, 1]);
    Ok(())
}

#[test]
fn raw_keys_hold_any_bytes() -> Result<()> {
    let store = memory();
    store.put("a/b", [0, 255, 0])?;
    store.put("empty", "")?;
    assert_eq!((store.get("a/b")?, store.get("empty")?), (vec![0, 255, 0], vec![]));
    assert_eq!(store.keys("")?, ["a/b", "empty"]);
    assert_eq!(store.keys("a")?, ["a/b"]);
    store.erase("a/b")?;
    fails(store.get("a/b"), NotFound, "a/b");
    refused(store.put("../out", "x"), "..");
    Ok(())
}

#[test]
fn groups_list_their_members_and_keep_their_format() -> Result<()> {
    let store = memory();
    let root = Group::create_with_format(&store, "", Format::V2)?;
    assert_eq!(Group::create(&store, "b/c")?.format()?, Format::V2);
    Group::open_or_create(&store, "a")?.attrs().set("kept", true)?;
    assert!(Group::open_or_create(&store, "a")?.attrs().get::<bool>("kept")?);
    assert_eq!(root.members()?, ["a", "b"]);
    assert_eq!(root.walk()?, ["a", "b", "b/c"]);
    fails(Group::create(&store, "a"), Exists, "a");
    fails(Array::open(&store, "a"), WrongKind, "group");
    assert_eq!(Group::open_or_create_with_format(&memory(), "", Format::V2)?.format()?, Format::V2);
    assert_eq!(Group::create(&memory(), "")?.format()?, Format::V3);
    root.close()
}

#[test]
fn a_group_opens_from_metadata_until_it_is_refreshed() -> Result<()> {
    let path = folder("group_metadata");
    Group::create(&Store::open(&path, Mode::Replace)?, "")?.attrs().set("from", "store")?;
    let store = Store::open(&path, Mode::Read)?;
    let group = Group::open_metadata(&store, "", Format::V3, Some(r#"{"from": "peer"}"#))?;
    assert_eq!(group.attrs().get::<String>("from")?, "peer");
    group.refresh()?;
    assert_eq!(group.attrs().get::<String>("from")?, "store");
    Ok(())
}

#[test]
fn nodes_move_consolidate_and_go() -> Result<()> {
    let store = memory();
    ArrayBuilder::new(DataType::Int8, &[1]).create(&store, "old/a")?.write_all(&[5])?;
    store.move_node("old", "new")?;
    assert_eq!(store.node_kind("old")?, None);
    assert_eq!(store.node_kind("new")?, Some(NodeKind::Group));
    assert_eq!(store.node_kind("new/a")?, Some(NodeKind::Array));
    store.consolidate("")?;
    assert!(String::from_utf8(store.get("zarr.json")?).unwrap().contains("new/a"));
    let array = Array::open(&store, "new/a")?;
    assert_eq!(array.read_all::<i8>()?, [5]);
    store.delete_node("new")?;
    fails(array.read_all::<i8>(), NotFound, "new/a");
    assert_eq!(format!("{array:?}"), "Array { .. }");
    Ok(())
}

#[test]
fn the_build_describes_itself() -> Result<()> {
    assert_eq!(zarr::version().split('.').filter_map(|part| part.parse::<u32>().ok()).count(), 3);
    assert!(zarr::codecs()?.contains(&"blosc".into()));
    assert!(zarr::stores()?.contains(&"zip".into()));
    Ok(())
}

#[test]
fn errors_convert_to_the_standard_ones() {
    let error = memory().get("absent").unwrap_err();
    assert_eq!(io::Error::from(error.clone()).kind(), io::ErrorKind::NotFound);
    assert!(Box::<dyn std::error::Error + Send + Sync>::from(error).to_string().contains("absent"));
}

/// Fails to compile if an object cannot be shared between threads.
const _: fn() = || {
    use zarr::*;
    fn shared<T: Send + Sync + Unpin>() {}
    shared::<(Store, Options, Group, Array, ArrayBuilder, Attributes, Selection, Chunk, ChunkCoder, Error)>();
    shared::<(Dataset, Schema, DeclaredGroup, DeclaredVariable, Labels, CfTime, Ragged, Column, Rows<u8>)>();
};
