use std::fmt::Debug;

use zarr::ErrorKind::{Corrupt, OutOfRange};
use zarr::{ArrayBuilder, Bf16Bits, Complex, DataType, F16Bits, Number, Result, Selection};

use crate::fixtures::{fails, memory, refused};

#[track_caller]
fn is_stored_as<T: Number + Debug + PartialEq>(value: T, name: &str, little_endian: &[u8]) -> Result<()> {
    let store = memory();
    let array = ArrayBuilder::new(T::DATA_TYPE, &[1]).codec("none").create(&store, "")?;
    array.write_all(&[value])?;
    assert_eq!((array.type_name()?.as_str(), array.data_type()?), (name, T::DATA_TYPE));
    assert_eq!(store.get("c/0")?, little_endian);
    assert_eq!(array.read_all::<T>()?, [value]);
    Ok(())
}

#[test]
fn each_number_has_its_stored_type() -> Result<()> {
    is_stored_as(true, "bool", &[1])?;
    is_stored_as(-2_i8, "int8", &[254])?;
    is_stored_as(-2_i16, "int16", &[254, 255])?;
    is_stored_as(-2_i32, "int32", &[254, 255, 255, 255])?;
    is_stored_as(i64::MIN, "int64", &[0, 0, 0, 0, 0, 0, 0, 128])?;
    is_stored_as(200_u8, "uint8", &[200])?;
    is_stored_as(258_u16, "uint16", &[2, 1])?;
    is_stored_as(258_u32, "uint32", &[2, 1, 0, 0])?;
    is_stored_as(u64::MAX, "uint64", &[255; 8])?;
    is_stored_as(-2_isize, &format!("int{}", isize::BITS), &(-2_isize).to_le_bytes())?;
    is_stored_as(258_usize, &format!("uint{}", usize::BITS), &258_usize.to_le_bytes())?;
    is_stored_as(F16Bits(0x3c00), "float16", &[0, 0x3c])?;
    is_stored_as(Bf16Bits(0x3f80), "bfloat16", &[0x80, 0x3f])?;
    is_stored_as(1.0_f32, "float32", &[0, 0, 0x80, 0x3f])?;
    is_stored_as(-2.0_f64, "float64", &[0, 0, 0, 0, 0, 0, 0, 0xc0])?;
    is_stored_as(Complex::new(1.0_f32, -2.0), "complex64", &[0, 0, 0x80, 0x3f, 0, 0, 0, 0xc0])?;
    is_stored_as(Complex::new(1.0, -2.0), "complex128", &[1.0, -2.0].map(f64::to_le_bytes).concat())
}

#[test]
fn half_floats_convert_to_and_from_f32() -> Result<()> {
    let half = ArrayBuilder::new(DataType::Float16, &[2]).create(&memory(), "")?;
    half.write_all(&[1.5_f32, -2.0])?;
    assert_eq!(half.read_all::<F16Bits>()?, [F16Bits(0x3e00), F16Bits(0xc000)]);
    assert_eq!(half.read_all::<Bf16Bits>()?, [Bf16Bits(0x3fc0), Bf16Bits(0xc000)]);
    assert_eq!(half.read_all::<f32>()?, [1.5, -2.0]);
    fails(half.read_all::<u8>(), OutOfRange, "uint8");
    Ok(())
}

fn bytes_of(values: &[bool]) -> Vec<u8> {
    // SAFETY: each is one readable byte. The volatile read keeps the compiler from assuming 0 or 1.
    values.iter().map(|value| unsafe { std::ptr::from_ref(value).cast::<u8>().read_volatile() }).collect()
}

#[test]
fn any_stored_byte_becomes_a_valid_bool() -> Result<()> {
    let store = memory();
    let array = ArrayBuilder::new(DataType::Bool, &[8]).chunks(&[4]).codec("none").create(&store, "")?;
    store.put("c/0", [0, 1, 2, 255])?;
    assert_eq!(bytes_of(&array.read(&[0], &[4])?), [0, 1, 1, 1]);
    assert_eq!(bytes_of(&array.chunk(&[0])?.read()?), [0, 1, 1, 1]);
    store.put("c/1", [1])?;
    let mut buffer = [false; 8];
    fails(array.read_into(&[0], &[8], &mut buffer), Corrupt, "c/1");
    assert!(bytes_of(&buffer).iter().all(|&byte| byte <= 1));
    Ok(())
}

#[test]
fn times_are_ticks() -> Result<()> {
    let array = ArrayBuilder::new("datetime64[s]", &[2]).create(&memory(), "")?;
    array.write(&[0], &[1], &[86_400_i64])?;
    assert_eq!((array.data_type()?, array.type_name()?), (DataType::Datetime64, "datetime64[s]".into()));
    assert_eq!(array.read_all::<i64>()?, [86_400, i64::MIN]);
    Ok(())
}

#[test]
fn structs_move_as_bytes() -> Result<()> {
    let record = |id: i16, depth: f32| [&id.to_ne_bytes()[..], &depth.to_ne_bytes()].concat();
    let builder = ArrayBuilder::new(r#"[["id", "<i2"], ["depth", "<f4"]]"#, &[2]).fill_raw(&record(-1, 0.5));
    let array = builder.create(&memory(), "")?;
    let fields = array.fields()?;
    let layout: Vec<_> =
        fields.iter().map(|f| (&*f.name, f.data_type, f.offset_bytes, f.value_bytes, f.count)).collect();
    assert_eq!(layout, [("id", DataType::Int16, 0, 2, 1), ("depth", DataType::Float32, 2, 4, 1)]);
    assert_eq!(array.fill_raw()?, record(-1, 0.5));

    array.write_raw(&Selection::all().index(0, 1), &record(7, 2.5))?;
    array.append_raw(0, 1, &record(8, 3.5))?;
    let all = [record(-1, 0.5), record(7, 2.5), record(8, 3.5)].concat();
    assert_eq!(array.read_raw(&Selection::all())?, all);
    assert_eq!(array.read_all::<[u8; 6]>()?.as_flattened(), all);
    refused(array.read_all::<[u8; 8]>(), "24");
    refused(array.read_all::<[u8; 0]>(), "18");
    refused(array.read_all::<f32>(), "float32");
    Ok(())
}

#[test]
fn raw_strides_count_elements() -> Result<()> {
    let array = ArrayBuilder::new("V2", &[2]).fill_value([9, 9]).create(&memory(), "")?;
    assert_eq!(array.fill_value::<[u8; 2]>()?, [9, 9]);
    array.write_raw(&Selection::all().memory_strides(&[-2], 2), &[1, 2, 0, 0, 5, 6])?;
    assert_eq!(array.read_all::<[u8; 2]>()?, [[5, 6], [1, 2]]);
    Ok(())
}
