//! For each line of input, reads the array at the root of STORE, and prints the seconds and the sum.

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;

use zarr::{Array, Mode, Store};

fn main() -> Result<(), Box<dyn Error>> {
    let location = std::env::args_os().nth(1).ok_or("the argument is STORE")?;
    for line in io::stdin().lines() {
        line?;
        let start = Instant::now();
        let store = Store::open(&location, Mode::Read)?;
        let array = Array::open(&store, "")?;
        let values = array.read_all::<f32>()?;
        array.close()?;
        store.close()?;
        let seconds = start.elapsed().as_secs_f64();
        let sum: f64 = values.into_iter().map(f64::from).sum();
        println!("{seconds} {sum}");
        io::stdout().flush()?;
    }
    Ok(())
}
