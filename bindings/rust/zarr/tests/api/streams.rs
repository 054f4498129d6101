//! Time statistics and forcing.

use std::fs;

use zarr::{DataType, Dataset, ErrorKind, Extent, Forcing, ForcingSettings, Labels, Result, Schema};

use crate::fixtures::{fails, folder, memory, refused};

fn with_grid(mut schema: Schema) -> Result<Schema> {
    schema.add_dimension("time", Extent::growing())?;
    schema.add_dimension("x", 2)?;
    schema.add_time("time", "hours since 2000-01-01", "standard")?;
    Ok(schema)
}

#[test]
fn samples_may_have_any_type_and_strides() -> Result<()> {
    let (store, mut schema) = (memory(), with_grid(Schema::new()?)?);
    schema.add_field("tas", DataType::Float32, &["x"])?.attr("units", "K")?;
    schema.add_stream("day", "day")?;
    schema.add_statistic("day/tas", "tas", "mean")?.least_valid(0.9)?;
    let run = Dataset::create(&store, "", &schema)?;
    run.advance(0.0)?;
    run.sample("tas", &[1, 2])?;
    run.advance(8.0)?;
    let halo = [99.0_f32, 5.0, 99.0, 4.0, 99.0];
    refused(run.sample("tas", &halo), "tas");
    refused(run.sample_strided("tas", &halo, &[2], &[2], 3), "tas");
    run.sample_strided("tas", &halo, &[2], &[-2], 3)?;
    run.advance(16.0)?;
    run.sample("tas", &[7.0, f64::NAN])?;
    run.close()?;
    let mean = Dataset::open(&store, "day")?.read_all::<f64>("tas")?;
    assert!(mean[0] == 4.0 && mean[1].is_nan(), "{mean:?}");
    Ok(())
}

#[test]
fn a_run_from_a_file_resumes_at_a_checkpoint_and_ends() -> Result<()> {
    let file = folder("streams").join("output.json");
    fails(Schema::from_file(&file), ErrorKind::NotFound, "output.json");
    let json =
        r#"{"streams": {"day": {"every": "day", "statistics": {"pr": {"from": "pr", "method": "sum"}}}}}"#;
    fs::write(&file, json).unwrap();
    let (store, mut schema) = (memory(), with_grid(Schema::from_file(&file)?)?);
    schema.add_field("pr", DataType::Float32, &["x"])?;

    let run = Dataset::create(&store, "", &schema)?;
    for hour in [0.0, 6.0, 12.0] {
        run.advance_with_step(hour, 6.0)?;
        run.sample("pr", &[1, 2])?;
        run.checkpoint(Some(2))?;
    }
    assert_eq!(run.checkpoints()?, ["2000-01-01T12:00:00", "2000-01-01T18:00:00"]);
    run.close()?;
    let run = Dataset::open_or_create(&store, "", &schema)?;
    run.advance(12.0)?;
    run.sample("pr", &[10, 20])?;
    run.end_periods()?;
    assert_eq!(Dataset::open(&store, "day")?.read_all::<i32>("pr")?, [12, 24]);
    Ok(())
}

#[test]
fn forcing_takes_its_settings_labels_and_strides() -> Result<()> {
    let mut schema = with_grid(Schema::new()?)?;
    schema.add_variable("sst", DataType::Float32, &["time", "x"])?;
    let input = Dataset::create(&memory(), "", &schema)?;
    input.begin_steps(&[0, 12])?;
    input.write_step("sst", &[1, 2, 13, 14])?;
    input.commit()?;

    let sst = Forcing::open(&input, "sst", &Labels::all(), ForcingSettings::default())?;
    assert_eq!(sst.shape()?, [2]);
    assert_eq!(sst.read::<f32>(3.0)?, [4.0, 5.0]);
    let mut halo = [0.0; 4];
    sst.read_strided(6.0, &mut halo, &[2], &[2], 1)?;
    assert_eq!(halo, [0.0, 7.0, 0.0, 8.0]);
    refused(sst.read_into(6.0, &mut halo), "sst");
    fails(sst.read::<f32>(13.0), ErrorKind::OutOfRange, "sst");

    let (cycle, units, calendar) = (Some("day"), Some("days since 2021-01-01"), Some("noleap"));
    let settings = ForcingSettings { method: "nearest", cycle, units, calendar };
    let east = Forcing::open(&input, "sst", &Labels::all().position("x", 1), settings)?;
    input.close()?;
    assert_eq!(east.read::<f64>(3.4)?, [14.0]);
    east.close()
}
