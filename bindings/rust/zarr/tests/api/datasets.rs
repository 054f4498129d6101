use std::thread;
use std::time::Duration;

use zarr::ErrorKind::{Exists, NotFound};
use zarr::{DataType, Dataset, Extent, Format, Group, Labels, Mode, Result, Schema, Selection, Store, WHOLE};

use crate::fixtures::{fails, folder, memory, refused};

fn schema() -> Result<Schema> {
    let mut schema = Schema::new()?;
    schema.add_dimension("time", Extent::growing())?;
    schema.add_dimension("lat", 3)?;
    schema.add_time("time", "days since 2000-01-01", "noleap")?;
    schema.add_coordinate("lat", DataType::Float32, &["lat"])?.values([60, 0, -60])?;
    schema.add_variable("t", DataType::Float32, &["time", "lat"])?;
    let rain = schema.add_variable("rain", DataType::Int16, &["time", "lat"])?;
    rain.attr("scale_factor", 0.5)?.missing_value(-1)?;
    Ok(schema)
}

/// Steps on January 31, February 1 and March 1, where t is 10 * step + the position along lat.
fn run(store: &Store) -> Result<Dataset> {
    let run = Dataset::create(store, "", &schema()?)?;
    run.begin_step(30)?;
    run.write_step("t", &[0, 1, 2])?;
    run.write_step("rain", &[1.5, f64::NAN, 0.0])?;
    run.begin_steps(&["2000-02-01", "2000-03-01"])?;
    run.write_step("t", &[10, 11, 12, 20, 21, 22])?;
    run.commit()?;
    Ok(run)
}

#[test]
fn a_dataset_describes_itself() -> Result<()> {
    let run = run(&memory())?;
    assert_eq!([run.dimensions()?, run.coordinates()?], [["lat", "time"]; 2]);
    assert_eq!(run.variables()?, ["rain", "t"]);
    assert_eq!(run.variable_dimensions("t")?, ["time", "lat"]);
    let (time, lat) = (run.dimension("time")?, run.dimension("lat")?);
    assert_eq!((time.length, time.chunk, time.grows, lat.grows), (3, Some(1), true, false));
    assert_eq!(
        (run.data_type("rain")?, run.array("rain")?.data_type()?),
        (DataType::Float64, DataType::Int16)
    );
    assert_eq!(run.read_all::<f64>("time")?, [30.0, 31.0, 59.0]);
    assert!(format!("{run:?}").contains("rain"));
    Ok(())
}

#[test]
fn labels_select_in_the_order_asked_for() -> Result<()> {
    let (run, first) = (run(&memory())?, || Labels::all().position("time", 0));
    let equator = || Labels::all().at("lat", 0);
    let cases: [(Labels, [usize; 2], &[i32]); 9] = [
        (first().at("lat", [-60.0, 60.0]), [1, 2], &[2, 0]),
        (first().between("lat", f64::NEG_INFINITY, 10.0), [1, 2], &[2, 1]),
        (first().nearest("lat", [-50, 5], 10.0), [1, 2], &[2, 1]),
        (first().stepped("lat", 2, 2, -2), [1, 2], &[2, 0]),
        (equator().at("time", "2000-03-01"), [1, 1], &[21]),
        (equator().nearest("time", "2000-02-03", f64::INFINITY), [1, 1], &[11]),
        (equator().between_text("time", "2000-02", "2000-02"), [1, 1], &[11]),
        (equator().between_text("time", None, "2000-02"), [2, 1], &[1, 11]),
        (equator().positions("time", 1..3).clone(), [2, 1], &[11, 21]),
    ];
    for (labels, shape, values) in cases {
        assert_eq!(run.shape("t", &labels)?, shape);
        assert_eq!(run.read::<i32>("t", &labels)?, values);
    }
    assert_eq!(run.positions("lat", &Labels::all().at("lat", [-60, 0]))?, [2, 1]);
    assert_eq!(run.read_strings("time", &first())?, ["2000-01-31T00:00:00"]);
    Ok(())
}

#[test]
fn labels_that_do_not_suit_are_errors() -> Result<()> {
    let run = run(&memory())?;
    let read = |labels| run.read::<f32>("t", &labels);
    fails(read(Labels::all().at("lat", 5)), NotFound, "5");
    fails(read(Labels::all().nearest("lat", 5, 1.0)), NotFound, "5");
    fails(read(Labels::all().nearest("lat", 5, 9.0).at("lat", 5)), NotFound, "5");
    fails(read(Labels::all().at("depth", 5)), NotFound, "depth");
    refused(read(Labels::all().nearest("lat", 5, -1.0)), "tolerance");
    refused(read(Labels::all().stepped("lat", 0, 1, 0).raw().clone()), "step");
    refused(read(Labels::all().positions("lat", std::ops::Range { start: 2, end: 1 })), "starts at 2");
    refused(read(Labels::all().memory_layout(&[3, 3], &[3, 1], 0)), "memory strides");
    // Reading into new memory relies on this: a buffer that is too large is refused as well.
    refused(run.read_into("t", &Labels::all(), &mut [0.0_f32; 10]), "40");
    refused(run.read_into("rain", &Labels::all(), &mut [0.0_f32; 10]), "40");
    refused(run.read_into(["t", "rain"], &Labels::all(), &mut [0.0_f32; 19]), "76");
    refused(run.read_all::<[u8; 8]>("t"), "72");
    Ok(())
}

#[test]
fn values_are_unpacked_and_masked_unless_raw() -> Result<()> {
    let (run, first) = (run(&memory())?, Labels::all().position("time", 0));
    assert!(matches!(run.read::<f32>("rain", &first)?[..], [1.5, missing, 0.0] if missing.is_nan()));
    assert_eq!(run.read::<i16>("rain", &first.raw())?, [3, -1, 0]);
    Ok(())
}

#[test]
fn several_variables_are_a_first_axis() -> Result<()> {
    let (run, north) = (run(&memory())?, Labels::all().at("lat", 60).positions("time", 0..2));
    run.write(["t", "rain"], &north, &[1.0, 2.0, 3.0, 4.0])?;
    assert_eq!(run.shape(["t"], &north)?, [1, 2, 1]);
    assert_eq!(run.read::<f64>(run.variables()?, &north)?, [3.0, 4.0, 1.0, 2.0]);
    Ok(())
}

#[test]
fn a_memory_layout_skips_halo_cells() -> Result<()> {
    let run = run(&memory())?;
    let last = Labels::all().position("time", 2);
    run.write("t", &last.clone().memory_layout(&[3], &[1], 1), &[-1, 7, 8, 9, -1])?;
    let mut field = [-1.0_f32; 5];
    run.read_into("t", &last.clone().memory_layout(&[3], &[-2], 4), &mut field)?;
    assert_eq!(field, [9.0, -1.0, 8.0, -1.0, 7.0]);
    refused(run.read_into("t", &last.memory_layout(&[1, 3], &[1], 0), &mut field), "shape and strides");
    Ok(())
}

#[test]
fn a_run_resumes_truncates_and_is_followed() -> Result<()> {
    let path = folder("resume");
    run(&Store::open(&path, Mode::Replace)?)?.close()?;
    let reader = Dataset::open(&Store::open(&path, Mode::Read)?, "")?;
    let store = Store::open(&path, Mode::ReadWrite)?;
    fails(Dataset::create(&store, "", &schema()?), Exists, "already");
    let resumed = Dataset::open_or_create(&store, "", &schema()?)?;
    assert_eq!(resumed.steps()?, 3);
    resumed.truncate(1)?;
    resumed.attrs().set("restarts", 1)?;
    resumed.begin_step(40.5)?;
    refused(resumed.close(), "commit");
    store.close()?;
    reader.refresh()?;
    assert_eq!((reader.steps()?, reader.attrs().get::<u8>("restarts")?), (1, 1));
    Ok(())
}

#[test]
fn a_dataset_takes_the_steps_of_another() -> Result<()> {
    let whole = Dataset::create(&memory(), "", &schema()?)?;
    whole.append(&run(&memory())?)?;
    assert_eq!(whole.read::<i32>("t", &Labels::all().at("lat", 0))?, [1, 11, 21]);
    Ok(())
}

#[test]
fn variables_are_added_and_replaced() -> Result<()> {
    let (run, mut more) = (run(&memory())?, Schema::new()?);
    more.add_variable("zone", DataType::String, &["lat"])?.values(["polar", "tropic", "polar"])?;
    run.add(&more)?;
    run.write_strings("zone", &Labels::all().at("lat", -60), &["south"])?;
    fails(run.add(&more), Exists, "zone");
    assert_eq!(run.read_strings("zone", &Labels::all())?, ["polar", "tropic", "south"]);
    run.add_or_replace(&more)?;
    let zone = run.array("zone")?;
    run.close()?;
    assert_eq!(zone.read_strings(&Selection::all())?, ["polar", "tropic", "polar"]);
    Ok(())
}

#[test]
fn a_schema_passes_on_its_settings() -> Result<()> {
    let mut schema = Schema::from_json(
        r#"{"dimensions": {"x": 4}, "variables": {"a": {"type": "int8", "dimensions": ["x"]}}}"#,
    )?;
    schema.root().attr("title", "test")?.codec("gzip")?;
    schema.add_dimension("step", Extent::growing().chunk(2).shard(6))?;
    schema.add_dimension("y", Extent::fixed(2).chunk(WHOLE))?;
    schema.variable("a")?.chunks(&[1])?.shards(&[WHOLE])?.codec("zstd")?.fill_value(5)?;
    schema.add_group("sea")?.keep_bits(1)?.attrs()?.set_json("deep", "[[1]]")?;
    schema.add_variable("sea/level", DataType::Float32, &["step", "y"])?;
    schema
        .add_variable("sea/floor", "float64", &["y"])?
        .keep_bits(2)?
        .values([1.3, 2.0])?
        .values_shape(&[2])?;
    let store = memory();
    let run = Dataset::create(&store, "", &schema)?;
    run.begin_unlabelled_steps(1)?;
    run.write_step("sea/level", &[1.3, 4.0])?;
    run.commit()?;

    let (a, level) = (run.array("a")?, run.array("sea/level")?);
    assert_eq!((a.chunks()?, a.shards()?, a.read_all::<i8>()?), (vec![1], Some(vec![4]), vec![5; 4]));
    assert_eq!((level.chunks()?, level.shards()?), (vec![2, 2], Some(vec![6, 2])));
    assert!(a.codec()?.contains("zstd") && level.codec()?.contains("gzip"));
    assert_eq!([run.read_all::<f32>("sea/level")?, run.read_all("sea/floor")?], [[1.5, 4.0], [1.25, 2.0]]);
    assert_eq!(run.attrs().get::<String>("title")?, "test");
    assert_eq!(Group::open(&store, "sea")?.attrs().get_json("deep")?, "[[1]]");
    Ok(())
}

#[test]
fn a_schema_refuses_at_the_call_that_is_wrong() -> Result<()> {
    let mut schema = schema()?;
    fails(schema.add_dimension("lat", 3), Exists, "lat");
    refused(schema.add_dimension("x", usize::MAX), "too large");
    fails(schema.variable("wind"), NotFound, "wind");
    refused(schema.variable("t")?.chunks(&[1]), "t");
    refused(schema.add_variable("wind", "float31", &["lat"]), "float31");
    // Nothing is left of the refused calls.
    schema.add_variable("wind", "float32", &["lat"])?;
    schema.set_format(Format::V2)?;
    assert_eq!(Dataset::create(&memory(), "", &schema)?.array("wind")?.format()?, Format::V2);
    Ok(())
}

#[test]
fn the_growing_dimension_of_a_plain_group_is_chosen() -> Result<()> {
    let store = memory();
    zarr::ArrayBuilder::new(DataType::Int8, &[2]).dimension_names(&["sample"]).create(&store, "a")?;
    let dataset = Dataset::open(&store, "")?;
    refused(dataset.steps(), "grow");
    dataset.set_growing("sample")?;
    assert_eq!(dataset.steps()?, 2);
    Ok(())
}

#[test]
fn a_whole_read_follows_steps_that_another_thread_begins() -> Result<()> {
    let run = run(&memory())?;
    thread::scope(|scope| {
        let writer = scope.spawn(|| (60..200).try_for_each(|day| run.begin_step(day)));
        while !writer.is_finished() {
            assert_eq!(run.read::<f32>("t", &Labels::all().at("lat", 0))?[..3], [1.0, 11.0, 21.0]);
        }
        writer.join().unwrap()
    })
}

#[test]
fn large_integers_and_durations_select_exactly() -> Result<()> {
    const BIG: u64 = u64::MAX - 2;
    let minutes = |count: u64| Duration::from_secs(60 * count);
    let mut schema = Schema::new()?;
    schema.add_dimension("id", 3)?;
    schema.add_coordinate("id", DataType::UInt64, &["id"])?.values([BIG, BIG + 1, BIG + 2])?;
    schema.add_dimension("lead", Extent::growing())?;
    schema.add_coordinate("lead", DataType::Float64, &["lead"])?.attr("units", "hours")?;
    schema.add_variable("age", "timedelta64[s]", &["lead"])?;
    let run = Dataset::create(&memory(), "", &schema)?;
    run.begin_steps(&[0, 20, 360].map(minutes))?;
    run.write_durations("age", &Labels::all(), &[1, 2, 3].map(minutes))?;
    run.commit()?;
    assert_eq!(run.positions("id", &Labels::all().between("id", 0, BIG + 1))?, [0, 1]);
    assert_eq!(run.positions("lead", &Labels::all().between("lead", minutes(20), "1d"))?, [1, 2]);
    let near = Labels::all().nearest("lead", minutes(30), minutes(10));
    assert_eq!(run.read_durations("age", &near)?, [minutes(2)]);
    run.truncate_after(minutes(20))?;
    assert_eq!(run.read_durations("lead", &Labels::all())?, [0, 20].map(minutes));
    Ok(())
}
