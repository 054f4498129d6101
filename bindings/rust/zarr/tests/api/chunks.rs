use zarr::ErrorKind::{Corrupt, NotFound};
use zarr::{ArrayBuilder, ChunkCoder, DataType, Result, Selection};

use crate::fixtures::{fails, memory, refused, table};

#[test]
fn a_chunk_is_found_by_index_or_by_any_spelling_of_its_key() -> Result<()> {
    let array = table(&memory())?;
    assert_eq!((array.grid_shape()?, array.chunk_count()?), (vec![2, 2], 4));
    for chunk in [array.chunk(&[1, 1])?, array.chunk_by_key("1.1")?, array.chunk_by_key("c/1/1")?] {
        assert_eq!([chunk.index(), chunk.start(), chunk.shape()], [[1, 1], [2, 3], [2, 3]]);
        assert_eq!((chunk.key()?, chunk.read::<i32>()?), ("c/1/1".into(), vec![23, 24, 0, 33, 34, 0]));
    }
    refused(array.chunk(&[2, 0]), "2");
    refused(array.chunk(&[0]), "rank");
    refused(array.chunk_by_key("x"), "x");
    Ok(())
}

#[test]
fn chunks_move_decoded_raw_and_encoded() -> Result<()> {
    let builder = ArrayBuilder::new(DataType::UInt16, &[6]).chunks(&[2]).codec("bytes:endian=big");
    let array = builder.create(&memory(), "")?;
    let (first, middle, last) = (array.chunk(&[0])?, array.chunk(&[1])?, array.chunk(&[2])?);
    first.write(&[1.0, 258.0])?;
    last.write_encoded(&[0, 5, 1, 0])?;
    assert_eq!(array.stored_chunks()?, ["c/0", "c/2"]);
    assert_eq!(first.read_encoded()?, [0, 1, 1, 2]);
    fails(middle.read_encoded(), NotFound, "c/1");
    assert_eq!(last.read_raw()?, [5, 256].map(u16::to_ne_bytes).concat());
    middle.write_raw(&[3, 4].map(u16::to_ne_bytes).concat())?;
    let mut pair = [0_i64; 2];
    middle.read_into(&mut pair)?;
    assert_eq!(pair, [3, 4]);
    refused(first.write(&[1_u16]), "4");
    Ok(())
}

#[test]
fn chunks_of_strings_have_the_layout_of_vlen_utf8() -> Result<()> {
    let array = ArrayBuilder::new(DataType::String, &[2]).codec("none").create(&memory(), "")?;
    let (chunk, coder) = (array.chunk(&[0])?, ChunkCoder::new(&array.metadata_json()?)?);
    let encoded = b"\x02\0\0\0\x01\0\0\0a\x02\0\0\0bc";
    chunk.write_strings(&["a", "bc"])?;
    assert_eq!(chunk.read_encoded()?, encoded);
    assert_eq!(chunk.read_strings()?, array.read_strings(&Selection::all())?);
    assert_eq!(chunk.read_byte_strings()?, [&b"a"[..], b"bc"]);
    assert_eq!(coder.encode_strings(&["a", "bc"])?, encoded);
    assert_eq!(coder.decode_strings(encoded)?, ["a", "bc"]);
    assert_eq!(coder.decode_byte_strings(encoded)?, [&b"a"[..], b"bc"]);
    Ok(())
}

#[test]
fn a_coder_takes_the_shape_of_its_chunk() -> Result<()> {
    let builder = ArrayBuilder::new(DataType::UInt16, &[3]).chunk_lengths(0, &[1, 2]).codec("none");
    let metadata = builder.create(&memory(), "")?.metadata_json()?;
    assert_eq!(ChunkCoder::new(&metadata)?.encode(&[258])?, [2, 1]);
    let (second, mut values) = (ChunkCoder::for_chunk(&metadata, &[1])?, [0.0; 2]);
    second.decode_into(&[1, 0, 0, 1], &mut values)?;
    assert_eq!(values, [1.0, 256.0]);
    fails(second.decode_into(&[1], &mut values), Corrupt, "4");
    Ok(())
}
