//! Inputs and checks that the tests share.

use std::fmt::Debug;
use std::fs;
use std::path::{Path, PathBuf};

use zarr::{Array, ArrayBuilder, DataType, ErrorKind, Mode, Result, Store};

pub fn memory() -> Store {
    Store::open("memory://", Mode::Replace).unwrap()
}

/// A new, empty folder.
pub fn folder(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&path); // absent on the first run
    fs::create_dir_all(&path).unwrap();
    path
}

/// The root array of `store`: 4 x 5 in chunks of 2 x 3, with 10 * row + column.
pub fn table(store: &Store) -> Result<Array> {
    let array = ArrayBuilder::new(DataType::Int32, &[4, 5]).chunks(&[2, 3]).create(store, "")?;
    array.write_all(&(0..20).map(|i| i / 5 * 10 + i % 5).collect::<Vec<i32>>())?;
    Ok(array)
}

#[track_caller]
pub fn fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T>, words: &str) {
    fails(result, ErrorKind::InvalidArgument, words);
}
