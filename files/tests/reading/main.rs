//! The readers, through their public interface. One program, since linking Arrow is slow.

mod arrow;
mod damage;
mod dates;
mod dialects;
mod encodings;
mod formats;
mod json_lines;
mod limits;
mod nulls;
mod numbers;
mod parquet_files;
mod proposals;
mod support;
mod totals;
mod workbooks;
