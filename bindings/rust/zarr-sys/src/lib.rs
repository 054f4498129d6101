//! The C API of libzarr, declared as in `<zarr.h>`, whose comments are the contract of each item.
//! The crate `zarr` is the safe API on top of it.
//!
//! The build script links the shared library that `ZARR_LIBRARY` names. Without that variable it asks
//! pkg-config, and then looks in `$CONDA_PREFIX`, `~/.local` and `/usr/local`. The feature `static` links
//! `libzarr.a` from the same folder. The build scripts of dependents get that folder as `DEP_ZARR_LIBDIR`.

#![no_std]
#![allow(missing_docs, non_camel_case_types)]

/// Declares types that only the library can make, move or look into.
macro_rules! opaque {
    ($($name:ident,)*) => {$(
        #[derive(Debug)]
        #[repr(C)]
        pub struct $name {
            _data: [u8; 0],
            _marker: core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    )*};
}

mod declarations;

pub use declarations::*;
