use std::thread;

use zarr::ErrorKind::{NotFound, OutOfRange, WrongKind};
use zarr::{Complex, DataType, Group, Result};

use crate::fixtures::{fails, memory, refused};

#[test]
fn values_are_stored_as_json_of_their_kind() -> Result<()> {
    let group = Group::create(&memory(), "")?;
    let (attrs, names) = (group.attrs(), vec![String::from("x"), String::from("y")]);
    attrs.set("flag", true)?;
    attrs.set("large", u64::MAX)?;
    attrs.set("real", 2.0_f32)?;
    attrs.set("text", &names[0])?;
    attrs.set("one", [1])?;
    attrs.set("names", &names)?;
    attrs.set("none", &names[..0])?;
    let wanted = concat!(
        r#"{"flag":true,"large":18446744073709551615,"real":2.0,"text":"x","#,
        r#""one":[1],"names":["x","y"],"none":[]}"#
    );
    assert_eq!(attrs.to_json()?.replace(' ', ""), wanted);
    Ok(())
}

#[test]
fn json_is_read_as_typed_values() -> Result<()> {
    let group = Group::create(&memory(), "")?;
    let attrs = group.attrs();
    attrs.replace_json(
        r#"{"n": 300, "list": [1.5, NaN], "flags": [true], "name": "a", "none": [], "deep": {"k": null}}"#,
    )?;
    assert_eq!((attrs.get::<u16>("n")?, attrs.get::<Vec<f32>>("n")?), (300, vec![300.0]));
    assert!(matches!(attrs.get::<Vec<f64>>("list")?[..], [1.5, nan] if nan.is_nan()));
    assert_eq!(attrs.get::<Vec<bool>>("flags")?, [true]);
    assert_eq!(attrs.get::<Vec<String>>("name")?, ["a"]);
    assert_eq!((attrs.get::<Vec<i8>>("none")?, attrs.get::<Vec<String>>("none")?), (vec![], vec![]));
    assert_eq!(attrs.get_json("deep")?.replace(' ', ""), r#"{"k":null}"#);
    let described = |key| attrs.describe(key).map(|info| (info.data_type, info.count));
    assert_eq!((described("list")?, described("deep")?), ((Some(DataType::Float64), 2), (None, 1)));

    fails(attrs.get::<u8>("n"), OutOfRange, "300");
    fails(attrs.get::<String>("n"), WrongKind, "\"n\"");
    fails(attrs.get::<Vec<f64>>("absent"), NotFound, "absent");
    refused(attrs.get::<Vec<Complex<f32>>>("list"), "type");
    Ok(())
}

#[test]
fn keys_are_merged_removed_and_replaced() -> Result<()> {
    let group = Group::create(&memory(), "")?;
    let attrs = group.attrs();
    attrs.set_json("b", "null")?;
    attrs.merge_json(r#"{"a": 1, "c": 2}"#)?;
    attrs.remove("c")?;
    assert_eq!(attrs.keys()?, ["b", "a"]);
    assert_eq!((attrs.contains("a")?, attrs.contains("c")?), (true, false));
    refused(attrs.set_json("d", "{"), "json");
    refused(attrs.set("d", ["a\0b"]), "NUL");
    refused(attrs.set("d", Complex::new(1.0, 2.0)), "type");
    attrs.replace_json("{}")?;
    assert_eq!(format!("{attrs:?}"), "Attributes({})");
    Ok(())
}

#[test]
fn a_list_is_read_whole_while_another_thread_changes_its_length() -> Result<()> {
    let group = Group::create(&memory(), "")?;
    let attrs = group.attrs();
    attrs.set("list", [1])?;
    thread::scope(|scope| {
        let writer = scope.spawn(|| (1..300).try_for_each(|length| attrs.set("list", vec![length; length])));
        while !writer.is_finished() {
            let list: Vec<usize> = attrs.get("list")?;
            assert_eq!(list, vec![list.len(); list.len()]);
        }
        writer.join().unwrap()
    })
}
