//! Zarr v2 and v3 arrays and datasets, through the libzarr C library.
//!
//! ```
//! use zarr::{Array, ArrayBuilder, DataType, Mode, Store};
//!
//! let store = Store::open("memory://", Mode::Replace)?;
//! ArrayBuilder::new(DataType::Float32, &[365, 18, 36])
//!     .chunks(&[30, 18, 36])
//!     .create(&store, "temperature")?
//!     .write(&[6, 0, 0], &[1, 1, 2], &[280.5, 281.0])?;
//!
//! let t = Array::open(&store, "temperature")?;
//! let mut tile = vec![0.0_f32; 18 * 36];
//! t.read_into(&[6, 0, 0], &[1, 18, 36], &mut tile)?;
//! assert_eq!(tile[..2], [280.5, 281.0]);
//! store.close()?;
//! # Ok::<(), zarr::Error>(())
//! ```
//!
//! - **Indices** start at 0, and buffers are flat, with the last axis varying fastest (C order).
//! - **Paths** of nodes are names joined by `/`; `""` is the root.
//! - **Threads** may share any object. Arrays, groups and datasets keep their store alive.
//! - **Closing.** Dropping an object flushes it but cannot report a failure, so call `close` after writing.
//! - **Text** with a NUL in it is [`ErrorKind::InvalidArgument`], except as an element of an array.

mod array;
mod array_info;
mod attributes;
mod buffer;
mod builder;
#[rustfmt::skip] // It is generated.
mod capi;
mod chunk;
mod chunk_coder;
mod copier;
mod data_type;
mod dataset;
mod element;
mod error;
mod features;
mod forcing;
mod group;
mod handle;
mod labels;
mod marshal;
mod options;
mod progress;
mod ragged;
mod schema;
mod selection;
mod steps;
mod store;
mod streams;
mod strings;
mod time;
mod transfer;
mod values;

use zarr_sys as sys;

pub use array::Array;
pub use array_info::{Field, IRREGULAR, Storage};
pub use attributes::{AttributeInfo, Attributes, FromAttribute};
pub use builder::{ArrayBuilder, WHOLE};
pub use chunk::Chunk;
pub use chunk_coder::ChunkCoder;
pub use copier::{Copier, IfExists};
pub use data_type::{DataType, TypeSpec};
pub use dataset::{Dataset, Dimension, Variables};
pub use element::{Bf16Bits, Complex, Element, F16Bits, Number};
pub use error::{Error, ErrorKind, Result};
pub use features::{codecs, stores, version};
pub use forcing::{Forcing, ForcingSettings};
pub use group::{Format, Group};
pub use labels::Labels;
pub use options::Options;
pub use ragged::{Column, Ragged, Rows};
pub use schema::{DeclaredGroup, DeclaredVariable, Extent, Schema};
pub use selection::Selection;
pub use store::{Mode, NodeKind, Store};
pub use time::{CfTime, Date};
pub use values::{Scalar, Values};
