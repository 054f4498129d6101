//! Rust's leg of the relay: checks that STORE has STEPS steps with the right values, and appends one.

use std::env;
use std::error::Error;
use std::fmt::Debug;

use zarr::{Dataset, Mode, Store};

const LAT: [f64; 3] = [-30.0, 0.0, 30.0];
const LON: [f64; 4] = [0.0, 90.0, 180.0, 270.0];

fn time(step: usize) -> f64 {
    step as f64 + 0.5
}

fn field(step: usize) -> Vec<f32> {
    (0..LAT.len())
        .flat_map(|j| (0..LON.len()).map(move |i| (100 * step + 10 * j + i) as f32))
        .collect()
}

fn expect<A: PartialEq<B> + Debug, B: Debug>(
    what: &str,
    found: A,
    wanted: B,
) -> Result<(), String> {
    if found == wanted {
        Ok(())
    } else {
        Err(format!("{what}: found {found:?}, not {wanted:?}"))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [location, steps] = &arguments[..] else {
        return Err("the arguments are STORE STEPS".into());
    };
    let steps: usize = steps.parse()?;

    let store = Store::open(location, Mode::ReadWrite)?;
    let run = Dataset::open(&store, "")?;
    expect("steps", run.steps()?, steps)?;
    expect(
        "dimensions",
        run.variable_dimensions("temperature")?,
        ["time", "lat", "lon"],
    )?;
    expect("lat", run.read_all::<f64>("lat")?, LAT)?;
    expect("lon", run.read_all::<f64>("lon")?, LON)?;
    expect(
        "time",
        run.read_all::<f64>("time")?,
        (0..steps).map(time).collect::<Vec<_>>(),
    )?;
    expect(
        "temperature",
        run.read_all::<f32>("temperature")?,
        (0..steps).flat_map(field).collect::<Vec<_>>(),
    )?;
    let mut relay: Vec<String> = run.attrs().get("relay")?;

    run.begin_step(time(steps))?;
    run.write_step("temperature", &field(steps))?;
    relay.push("Rust".into());
    run.attrs().set("relay", relay)?;
    run.commit()?;
    run.close()?;
    Ok(store.close()?)
}
