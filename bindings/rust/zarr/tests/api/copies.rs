use std::ops::ControlFlow;

use zarr::{
    Array, ArrayBuilder, Copier, DataType, ErrorKind, Format, IfExists, Mode, Options, Result, Store, WHOLE,
};

use crate::fixtures::{fails, folder, memory, refused, table};

/// "t" is 3 x 4 with the values 0 to 11, in one chunk for each time.
fn maps(store: Store) -> Result<Store> {
    let builder = ArrayBuilder::new(DataType::Int32, &[3, 4]).chunks(&[1, 4]).dimension_names(&["time", "x"]);
    builder.create(&store, "t")?.write_all(&(0..12).collect::<Vec<i32>>())?;
    builder.create(&store, "other")?;
    Ok(store)
}

#[test]
fn names_choose_the_axes_between_urls() -> Result<()> {
    let folder = folder("copy");
    let (source, target) = (folder.join("maps.zarr"), folder.join("series.zip"));
    maps(Store::open(&source, Mode::Replace)?)?.close()?;
    let copier = Copier::from_url(&source, "")
        .to_url_with(&target, "", &Options::new().set("threads", 1))
        .chunk("time", WHOLE)
        .chunk("x", 2)
        .range("time", 1..)
        .range("x", ..=2)
        .variable("t")
        .format(Format::V2)
        .codec("zlib:1")
        .max_memory("64M");
    assert!(!copier.plan()?.is_empty() && !target.exists());
    copier.run()?;

    let store = Store::open(&target, Mode::Read)?;
    let t = Array::open(&store, "t")?;
    assert_eq!((t.chunks()?, t.format()?), (vec![2, 2], Format::V2));
    assert!(t.codec()?.contains("zlib"));
    assert_eq!(t.read_all::<i32>()?, [4, 5, 6, 8, 9, 10]);
    assert_eq!(store.node_kind("other")?, None);
    Ok(())
}

#[test]
fn positions_choose_the_axes_between_stores() -> Result<()> {
    let (source, target) = (memory(), memory());
    table(&source)?;
    let copier = || Copier::new(&source, "").to(&target, "part");
    copier().chunks(&[1, 2]).shards(&[WHOLE, 2]).region(&[2, 1], &[WHOLE, 2]).run()?;
    let part = Array::open(&target, "part")?;
    assert_eq!((part.chunks()?, part.shards()?), (vec![1, 2], Some(vec![2, 2])));
    assert_eq!(part.read_all::<i32>()?, [21, 22, 31, 32]);

    fails(copier().run(), ErrorKind::Exists, "part");
    copier().if_exists(IfExists::Replace).metadata_only(true).run()?;
    assert_eq!(Array::open(&target, "part")?.read_all::<i32>()?, [0; 20]);
    Ok(())
}

#[test]
fn a_cancelled_copy_is_resumed() -> Result<()> {
    let (source, target) = (maps(memory())?, memory());
    let copier = || Copier::new(&source, "t").to(&target, "").shard("time", 3);
    assert_eq!(
        copier().on_progress(|_, _| ControlFlow::Break(())).run().unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(target.node_kind("")?, None);

    let mut last = (0, 1);
    let note = |done, total| {
        last = (done, total);
        ControlFlow::Continue(())
    };
    Copier::new(&source, "t").to(&target, "").shard("time", 3).resume(true).on_progress(note).run()?;
    assert_eq!(last.0, last.1);
    assert_eq!(Array::open(&target, "")?.read_all::<i32>()?, (0..12).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn the_first_bad_setting_is_reported() -> Result<()> {
    let (source, target) = (maps(memory())?, memory());
    let copier = || Copier::new(&source, "").to(&target, "");
    refused(copier().max_memory("much").keep_bits(99).run(), "max_memory");
    refused(copier().region(&[0, 0], &[1]).plan(), "differ in length");
    refused(copier().chunk("depth", 1).run(), "time");
    fails(Copier::from_url("absent.zarr", "").to(&target, "").run(), ErrorKind::NotFound, "absent.zarr");
    Ok(())
}
