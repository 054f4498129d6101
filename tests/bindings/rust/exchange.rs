//! Exchanges values with zarr-python and xarray. The arguments are a command and a store.

use std::env;
use std::error::Error;

use zarr::{
    Array, ArrayBuilder, Complex, DataType, Dataset, Extent, Format, Group, Labels, Mode, Number,
};
use zarr::{Result, Schema, Selection, Store};

/// Each array is named after its type, and holds `values` as 2 x 2 in chunks of one column.
fn write_numbers<T: Number>(store: &Store, name: &str, values: [T; 4]) -> Result<()> {
    ArrayBuilder::new(name, &[2, 2])
        .chunks(&[2, 1])
        .codec("zstd")
        .create(store, name)?
        .write_all(&values)
}

fn write_arrays(store: &Store, format: Format) -> Result<()> {
    let root = Group::create_with_format(store, "", format)?;
    root.attrs().set("title", "Tromsø")?;
    root.attrs().set("levels", [1.0, 2.5])?;
    write_numbers(store, "bool", [true, false, false, true])?;
    write_numbers(store, "int8", [i8::MIN, -1, 0, i8::MAX])?;
    write_numbers(store, "uint64", [0, 1, 2, u64::MAX])?;
    write_numbers(store, "float16", [0.5_f32, -2.0, 1024.0, 0.25])?;
    write_numbers(store, "float64", [0.1, -2.0, 1e300, 0.0])?;
    write_numbers(
        store,
        "complex64",
        [1.0_f32, 2.0, 3.0, 4.0].map(|re| Complex::new(re, -0.5)),
    )?;
    let text = ArrayBuilder::new(DataType::String, &[2, 2]).create(store, "string")?;
    text.write_strings(&Selection::all(), &["Tromsø", "", "a b", "z"])
}

/// Prints one JSON object, with the root's attributes and each array's values as a flat list.
fn print_arrays(store: &Store) -> Result<()> {
    let root = Group::open(store, "")?;
    let (title, levels) = (
        root.attrs().get::<String>("title")?,
        root.attrs().get::<Vec<f64>>("levels")?,
    );
    print!("{{\"title\": {title:?}, \"levels\": {levels:?}");
    for name in root.members()? {
        let array = Array::open(store, &name)?;
        let values = match array.data_type()? {
            DataType::Bool => format!("{:?}", array.read_all::<bool>()?),
            DataType::UInt64 => format!("{:?}", array.read_all::<u64>()?),
            DataType::String => format!("{:?}", array.read_strings(&Selection::all())?),
            DataType::Complex64 => {
                let values = array.read_all::<Complex<f32>>()?;
                format!(
                    "{:?}",
                    values.iter().map(|z| [z.re, z.im]).collect::<Vec<_>>()
                )
            }
            _ => format!("{:?}", array.read_all::<f64>()?),
        };
        print!(", {name:?}: {values}");
    }
    println!("}}");
    Ok(())
}

fn write_dataset(store: &Store) -> Result<()> {
    let mut schema = Schema::new()?;
    schema.add_dimension("time", Extent::growing())?;
    schema.add_dimension("lat", 2)?;
    schema.add_time("time", "days since 2000-01-01", "noleap")?;
    schema
        .add_coordinate("lat", DataType::Float32, &["lat"])?
        .values([30, -30])?;
    let rain = schema.add_variable("rain", DataType::Int16, &["time", "lat"])?;
    rain.attr("scale_factor", 0.5)?.missing_value(-1)?;
    let run = Dataset::create(store, "", &schema)?;
    for (date, rain) in [("2000-02-28", [1.5, f64::NAN]), ("2000-03-01", [2.0, 3.5])] {
        run.begin_step(date)?;
        run.write_step("rain", &rain)?;
        run.commit()?;
    }
    run.close()
}

fn print_dataset(store: &Store) -> Result<()> {
    let run = Dataset::open(store, "")?;
    let labels = Labels::all()
        .between_text("time", "2000-03", "2000-02")
        .nearest("lat", -25, 10.0);
    println!(
        "[{:?}, {:?}]",
        run.read_strings("time", &labels)?,
        run.read::<f64>("rain", &labels)?
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [command, location] = &arguments[..] else {
        return Err("the arguments are COMMAND STORE".into());
    };
    let store = Store::open(
        location,
        if command.starts_with("write") {
            Mode::Replace
        } else {
            Mode::Read
        },
    )?;
    match command.as_str() {
        "write-v2" => write_arrays(&store, Format::V2)?,
        "write-v3" => write_arrays(&store, Format::V3)?,
        "write-dataset" => write_dataset(&store)?,
        "print" => print_arrays(&store)?,
        "print-dataset" => print_dataset(&store)?,
        _ => return Err(format!("there is no command {command}").into()),
    }
    Ok(store.close()?)
}
