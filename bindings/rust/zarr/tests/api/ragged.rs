use zarr::ErrorKind::NotFound;
use zarr::{Array, ArrayBuilder, Column, DataType, Format, Mode, Ragged, Result, Store};

use crate::fixtures::{fails, folder, memory, refused};

fn spectra(store: &Store) -> Result<Ragged> {
    let spectra = Ragged::create(store, "s", &[("mass", DataType::Float64), ("count", DataType::UInt8)])?;
    spectra.push(&[Column::new(&[12.5, 16.0]), Column::new(&[7, 1])])?;
    spectra.append(&[0, 0, 1], &[Column::new(&[14_i16]), Column::new(&[3.0])])?;
    Ok(spectra)
}

#[test]
fn rows_are_read_by_field_and_range() -> Result<()> {
    let spectra = spectra(&memory())?;
    assert_eq!((spectra.rows()?, spectra.data_type("count")?), (3, DataType::UInt8));
    assert_eq!(spectra.fields()?, ["mass", "count"]);
    let all = spectra.read::<f64>("mass", ..)?;
    assert_eq!((all.len(), &all[0], all.get(1), all.get(3)), (3, &[12.5, 16.0][..], Some(&[][..]), None));
    assert_eq!((all.offsets(), all.values()), (&[0, 2, 2, 3][..], &[12.5, 16.0, 14.0][..]));
    assert_eq!(spectra.read::<u8>("count", 1..)?.into_parts(), (vec![0, 0, 1], vec![3]));
    assert!(spectra.read::<u8>("count", 3..)?.is_empty());
    assert_eq!(spectra.offsets("count", ..=1)?, [0, 2, 2]);
    let mut counts = [0; 2];
    spectra.read_into("count", ..1, &mut counts)?;
    assert_eq!(counts, [7, 1]);
    Ok(())
}

#[test]
fn bad_rows_are_refused_and_change_nothing() -> Result<()> {
    let (spectra, two) = (spectra(&memory())?, Column::new(&[1, 2]));
    refused(spectra.append(&[], &[two, two]), "offsets");
    refused(spectra.append(&[0, 3], &[two, two]), "3");
    refused(spectra.append(&[0, 2, 1, 2], &[two, two]), "offsets");
    refused(spectra.push(&[two]), "fields");
    refused(spectra.push(&[two, Column::new(&[1])]), "count");
    refused(spectra.read::<u8>("count", ..1 << 60), "there are 3");
    refused(spectra.read_into("count", .., &mut [0_u8; 4]), "4");
    fails(spectra.read::<u8>("charge", ..), NotFound, "charge");
    assert_eq!(spectra.rows()?, 3);
    Ok(())
}

#[test]
fn a_reader_follows_a_truncation() -> Result<()> {
    let path = folder("ragged");
    let writer = spectra(&Store::open(&path, Mode::Replace)?)?;
    let reader = Ragged::open(&Store::open(&path, Mode::Read)?, "s")?;
    writer.truncate(1)?;
    writer.attrs().set("instrument", "tof")?;
    writer.close()?;
    reader.refresh()?;
    assert_eq!((reader.rows()?, reader.attrs().get::<String>("instrument")?), (1, "tof".into()));
    Ok(())
}

#[test]
fn a_builder_lends_its_format_and_chunks() -> Result<()> {
    let (store, like) = (memory(), ArrayBuilder::new(DataType::Int8, &[0]).chunks(&[10]).format(Format::V2));
    let lists = Ragged::create_like(&store, "", &[("", DataType::Int32)], &like)?;
    lists.push(&[Column::new(&[4, 5])])?;
    assert_eq!(lists.read::<i32>("", ..)?[0], [4, 5]);
    let member = Array::open(&store, &zarr::Group::open(&store, "")?.members()?[0])?;
    assert_eq!((member.format()?, member.chunks()?), (Format::V2, vec![10]));
    Ok(())
}
