//! The crate as a user sees it. One program holds all tests, since each program costs a link.

mod arrays;
mod attributes;
mod chunks;
mod copies;
mod datasets;
mod elements;
mod fixtures;
mod ragged;
mod selections;
mod stores;
mod streams;
mod strings;
mod time;
