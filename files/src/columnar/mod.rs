//! The inputs that come as Arrow batches: Parquet files and Arrow streams.

mod batches;
mod cells;
mod numbers;
mod parquet_file;
mod reader;
mod times;
mod types;

pub use batches::Stream;
pub use parquet_file::ParquetFile;
pub use reader::ColumnarReader;
