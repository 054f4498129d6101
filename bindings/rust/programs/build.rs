//! Records the library's folder in the programs, so that they also run without Cargo.

fn main() {
    let folder = std::env::var("DEP_ZARR_LIBDIR").expect("zarr-sys sets this");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
}
