//! The inputs that come as Arrow batches: Parquet files and Arrow streams.

mod batches;
mod cells;
mod direct;
mod footer;
mod nested;
mod numbers;
mod pandas;
mod parquet_file;
mod reader;
mod strings;
mod times;
mod types;
mod writer;

pub use batches::Stream;
pub use parquet_file::ParquetFile;
pub use reader::ColumnarReader;
