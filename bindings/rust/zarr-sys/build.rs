//! Finds an installed libzarr, and tells Cargo how to link it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

const REMEDY: &str = "\
Build and install it from the libzarr sources:
    cmake -B build -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX=$HOME/.local
    cmake --build build && cmake --install build
If it is installed elsewhere, add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH, or set ZARR_LIBRARY to the
path of the shared library.";

const ARCHIVE: &str = "libzarr.a";

/// What the linker and the loader call the shared library.
struct Names {
    link: &'static str,
    load: &'static str,
}

fn main() -> ExitCode {
    match link() {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("cannot link the C library libzarr: {cause}\n{REMEDY}");
            ExitCode::FAILURE
        }
    }
}

fn link() -> Result<(), String> {
    let is_static = env::var_os("CARGO_FEATURE_STATIC").is_some();
    let names = match env::var("CARGO_CFG_TARGET_VENDOR").as_deref() {
        Ok("apple") => Names { link: "libzarr.dylib", load: "libzarr.1.dylib" },
        _ => Names { link: "libzarr.so", load: "libzarr.so.1" },
    };
    let library = match variable("ZARR_LIBRARY") {
        // No search after a miss: another copy would hide a mistyped path.
        Some(path) => chosen(Path::new(&path))?,
        None => search(if is_static { ARCHIVE } else { names.load })?,
    };
    let folder = library.parent().expect("a file has a folder");
    println!("cargo::metadata=libdir={}", folder.display());
    if is_static {
        offer(&folder.join(ARCHIVE), &[ARCHIVE])?;
        println!("cargo::rustc-link-lib=static:-bundle=zarr");
        link_dependencies(folder)
    } else {
        offer(&library, &[names.link, names.load])?;
        println!("cargo::rustc-link-lib=dylib=zarr");
        Ok(())
    }
}

fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

fn chosen(path: &Path) -> Result<PathBuf, String> {
    // Cargo runs this script in the crate's folder, not in the user's.
    if path.is_absolute() && path.is_file() {
        return Ok(path.to_owned());
    }
    Err(format!("ZARR_LIBRARY is {}, which is not the absolute path of a file", path.display()))
}

fn search(file: &str) -> Result<PathBuf, String> {
    let mut misses = Vec::new();
    let mut folders = Vec::new();
    match pkg_config(&["--variable=libdir"], OsStr::new("zarr")) {
        Ok(words) => folders.push(PathBuf::from(words.join(" "))),
        Err(cause) => misses.push(cause),
    }
    // The usual places hold the host's libraries, which are of no use in a cross build.
    if env::var_os("HOST") == env::var_os("TARGET") {
        let conda = variable("CONDA_PREFIX").map(PathBuf::from);
        let home = variable("HOME").map(|home| Path::new(&home).join(".local"));
        for prefix in [conda, home, Some("/usr/local".into())].into_iter().flatten() {
            folders.extend([prefix.join("lib"), prefix.join("lib64")]);
        }
    }
    for folder in folders {
        match folder.canonicalize() {
            Ok(found) if found.join(file).is_file() => return Ok(found.join(file)),
            _ => misses.push(format!("there is no {}", folder.join(file).display())),
        }
    }
    Err(format!("it was not found.\n  {}", misses.join("\n  ")))
}

/// Makes `library` known by `names` in the build folder. Cargo puts only search paths within that folder
/// on the loader's path, so this is what lets `cargo run` and `cargo test` work with any prefix.
fn offer(library: &Path, names: &[&str]) -> Result<(), String> {
    if !library.is_file() {
        return Err(format!("there is no {}", library.display()));
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this"));
    for name in names {
        let alias = folder.join(name);
        let _ = fs::remove_file(&alias); // absent on the first run
        symlink(library, &alias).map_err(|error| format!("{}: {error}", alias.display()))?;
    }
    println!("cargo::rerun-if-changed={}", library.display());
    println!("cargo::rustc-link-search=native={}", folder.display());
    Ok(())
}

/// Links what the archive in `folder` needs.
fn link_dependencies(folder: &Path) -> Result<(), String> {
    let package = folder.join("pkgconfig/zarr.pc");
    for flag in pkg_config(&["--static", "--libs"], package.as_os_str())? {
        if let Some(path) = flag.strip_prefix("-L") {
            println!("cargo::rustc-link-search=native={path}");
        } else if let Some(name) = flag.strip_prefix("-l").filter(|name| *name != "zarr") {
            println!("cargo::rustc-link-lib={name}");
        } else if let (true, Some((path, file))) = (flag.starts_with('/'), flag.rsplit_once('/')) {
            println!("cargo::rustc-link-search=native={path}");
            println!("cargo::rustc-link-lib=dylib:+verbatim={file}");
        }
    }
    Ok(())
}

fn pkg_config(options: &[&str], package: &OsStr) -> Result<Vec<String>, String> {
    for name in ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR"] {
        variable(name);
    }
    let program = variable("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    let shown = program.to_string_lossy();
    let output = Command::new(&program).args(options).arg(package).output();
    let output = output.map_err(|error| format!("cannot run {shown}: {error}"))?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stderr);
        let cause = said.lines().next().unwrap_or("no such package");
        return Err(format!("{shown} failed for {}: {cause}", package.to_string_lossy()));
    }
    Ok(words(&output.stdout))
}

/// Splits pkg-config's output, where a backslash keeps the next byte, such as a space in a path.
fn words(output: &[u8]) -> Vec<String> {
    let mut words = vec![Vec::new()];
    let mut bytes = output.iter().copied();
    while let Some(byte) = bytes.next() {
        let word = words.last_mut().expect("there is always one");
        match byte {
            b'\\' => word.extend(bytes.next()),
            _ if byte.is_ascii_whitespace() => words.push(Vec::new()),
            _ => word.push(byte),
        }
    }
    words.iter().filter(|word| !word.is_empty()).map(|word| String::from_utf8_lossy(word).into()).collect()
}
