use zarr::ErrorKind::OutOfRange;
use zarr::{ArrayBuilder, DataType, Result, Selection};

use crate::fixtures::{fails, memory, refused, table};

#[test]
fn text_has_any_length_and_content() -> Result<()> {
    let array =
        ArrayBuilder::new(DataType::String, &[3]).chunks(&[2]).fill_string("?").create(&memory(), "")?;
    array.write_strings(&Selection::all().indices(0, &[2, 0]), &["a\0ø", ""])?;
    array.append_strings(0, 1, &[String::from("last")])?;
    assert_eq!(array.read_strings(&Selection::all())?, ["", "?", "a\0ø", "last"]);
    assert_eq!(array.read_strings(&Selection::all().index(0, 0))?, [""]);
    assert!(array.read_strings(&Selection::all().range(0, ..0))?.is_empty());
    assert_eq!(array.fill_string()?, "?");
    refused(array.write_strings(&Selection::all().index(0, 0), &[b"\xff"]), "UTF-8");
    refused(array.write_strings(&Selection::all(), &["too few"]), "4");
    Ok(())
}

#[test]
fn byte_strings_need_not_be_text() -> Result<()> {
    let array = ArrayBuilder::new(DataType::Bytes, &[2]).fill_string([254]).create(&memory(), "")?;
    array.write_strings(&Selection::all().index(0, 0), &[[255, 0]])?;
    assert_eq!(array.read_byte_strings(&Selection::all())?, [vec![255, 0], vec![254]]);
    assert_eq!(array.fill_byte_string()?, [254]);
    fails(array.read_strings(&Selection::all()), OutOfRange, "\"\\xff\\x00\" is not UTF-8");
    Ok(())
}

#[test]
fn fixed_widths_drop_their_padding_and_refuse_more() -> Result<()> {
    for (name, data_type) in [("S3", DataType::FixedBytes), ("U3", DataType::FixedUtf32)] {
        let array = ArrayBuilder::new(name, &[2]).create(&memory(), "")?;
        array.write_strings(&Selection::all(), &["é", "abc"])?;
        fails(array.write_strings(&Selection::all(), &["", "abcd"]), OutOfRange, "3");
        assert_eq!(array.read_strings(&Selection::all())?, ["é", "abc"]);
        assert_eq!(array.data_type()?, data_type);
    }
    Ok(())
}

#[test]
fn strings_and_numbers_do_not_mix() -> Result<()> {
    refused(table(&memory())?.read_strings(&Selection::all()), "int32");
    let text = ArrayBuilder::new(DataType::String, &[1]).create(&memory(), "")?;
    refused(text.read_all::<u8>(), "string");
    refused(text.read_all::<[u8; 16]>(), "string");
    refused(text.read_raw(&Selection::all()), "string");
    Ok(())
}
