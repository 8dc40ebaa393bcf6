//! A Parquet file's batches.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::extension::EXTENSION_TYPE_NAME_KEY;
use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};
use parquet::basic::{Compression, ConvertedType, LogicalType, Type};
use parquet::column::page::PageReader;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;
use scd2_core::Result;

use super::batches::Batches;
use super::footer::read_footer;
use super::types::PARQUET_INTERVAL;
use crate::errors::{column, damaged, invalid_file};
use crate::limits::{MAX_BYTES, too_long};
use crate::panics::catching_panics;

const BATCH_ROWS: i64 = 4096;
const BATCH_BYTES: i64 = 16 << 20;

pub struct ParquetFile {
    file: File,
    footer: ArrowReaderMetadata,
    /// Started at the first read, when the wanted columns are known.
    reader: Option<ParquetRecordBatchReader>,
}

impl ParquetFile {
    pub fn open(file: File) -> Result<Self> {
        let footer = catching_panics(|| {
            let (contents, schema) = read_footer(&file)?;
            let stated =
                ArrowReaderMetadata::try_new(Arc::new(contents), ArrowReaderOptions::new())
                    .map_err(damaged)?;
            refuse_variants(schema.root_schema())?;
            let notes = stated.metadata().file_metadata().key_value_metadata();
            let mut leaves = Leaves {
                columns: schema.columns().iter(),
                has_arrow_schema: notes
                    .into_iter()
                    .flatten()
                    .any(|it| it.key == ARROW_SCHEMA_META_KEY),
            };
            let fields = stated.schema().fields().iter();
            let fields: Fields = fields.map(|field| as_read(field, &mut leaves)).collect();
            let schema = Schema::new_with_metadata(fields, stated.schema().metadata().clone());
            let options = ArrowReaderOptions::new().with_schema(Arc::new(schema));
            ArrowReaderMetadata::try_new(Arc::clone(stated.metadata()), options).map_err(damaged)
        })?;
        Ok(Self {
            file,
            footer,
            reader: None,
        })
    }

    fn start(&self, columns: &[usize]) -> Result<ParquetRecordBatchReader> {
        let mask = ProjectionMask::roots(self.footer.parquet_schema(), columns.iter().copied());
        let shared = Arc::new(self.file.try_clone().map_err(damaged)?);
        let mut row_bytes = 1;
        for group in self.footer.metadata().row_groups() {
            row_bytes = row_bytes.max(group.total_byte_size() / group.num_rows().max(1));
            let chunks = group.columns().iter().enumerate();
            for (_, chunk) in chunks.filter(|(leaf, _)| mask.leaf_included(*leaf)) {
                check_chunk(&shared, chunk)
                    .map_err(|error| error.about(column(&chunk.column_path().string())))?;
                row_bytes = row_bytes.max(chunk.column_descr().type_length().into());
            }
        }
        let file = self.file.try_clone().map_err(damaged)?;
        ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.footer.clone())
            .with_projection(mask)
            .with_batch_size((BATCH_BYTES / row_bytes).clamp(1, BATCH_ROWS) as usize)
            .build()
            .map_err(damaged)
    }
}

impl Batches for ParquetFile {
    fn schema(&self) -> SchemaRef {
        Arc::clone(self.footer.schema())
    }

    fn next(&mut self, columns: &[usize]) -> Result<Option<RecordBatch>> {
        let reader = match &mut self.reader {
            Some(reader) => reader,
            None => self.reader.insert(self.start(columns)?),
        };
        reader.next().transpose().map_err(damaged)
    }

    fn has_inferred_types(&self) -> bool {
        self.footer.schema().metadata().contains_key("pandas")
    }

    fn total_rows(&self) -> Option<u64> {
        let groups = self.footer.metadata().row_groups().iter();
        Some(groups.fold(0, |rows, group| {
            group.num_rows().unsigned_abs().saturating_add(rows)
        }))
    }
}

/// The `parquet` crate makes room for whatever sizes a file claims, and a failed allocation cannot be caught.
fn check_chunk(file: &Arc<File>, chunk: &ColumnChunkMetaData) -> Result<()> {
    if matches!(
        chunk.compression(),
        Compression::BROTLI(_) | Compression::LZO
    ) {
        return Err(
            invalid_file("Parquet compressed with Brotli or LZO cannot be read")
                .hint("Write it with snappy, zstd, gzip or lz4."),
        );
    }
    if chunk.column_descr().type_length() > MAX_BYTES as i32 {
        return Err(too_long("cell"));
    }
    let mut pages = SerializedPageReader::new(Arc::clone(file), chunk, 0, None).map_err(damaged)?;
    if pages
        .peek_next_page()
        .map_err(damaged)?
        .is_some_and(|it| it.is_dict)
        && let Some(page) = pages.get_next_page().map_err(damaged)?
        && page.num_values() as usize / 8 > page.buffer().len()
    {
        return Err(damaged(
            "A dictionary counts more values than it has room for.",
        ));
    }
    Ok(())
}

/// A variant would pass for a struct of bytes.
fn refuse_variants(ty: &parquet::schema::types::Type) -> Result<()> {
    if matches!(
        ty.get_basic_info().logical_type_ref(),
        Some(LogicalType::Variant { .. })
    ) {
        return Err(invalid_file(format!(
            "{} is a VARIANT, which cannot be read",
            column(ty.name())
        ))
        .hint("Write it as JSON text."));
    }
    let fields = if ty.is_group() { ty.get_fields() } else { &[] };
    fields.iter().try_for_each(|it| refuse_variants(it))
}

/// The file's columns, from some field's first on.
struct Leaves<'a> {
    columns: std::slice::Iter<'a, ColumnDescPtr>,
    /// Its writer has noted which timestamps have a zone.
    has_arrow_schema: bool,
}

/// The field with the types to decode it as.
fn as_read(field: &Field, leaves: &mut Leaves<'_>) -> FieldRef {
    use DataType::*;
    let ty = match field.data_type() {
        List(item) => List(as_read(item, leaves)),
        LargeList(item) => LargeList(as_read(item, leaves)),
        ListView(item) => ListView(as_read(item, leaves)),
        LargeListView(item) => LargeListView(as_read(item, leaves)),
        FixedSizeList(item, size) => FixedSizeList(as_read(item, leaves), *size),
        Map(entry, is_sorted) => Map(as_read(entry, leaves), *is_sorted),
        Struct(fields) => Struct(fields.iter().map(|it| as_read(it, leaves)).collect()),
        // Each row group has a dictionary of its own, and together they may outgrow the keys' type.
        Dictionary(_, values) => {
            return as_read(&field.clone().with_data_type((**values).clone()), leaves);
        }
        stated => match (stated, leaves.columns.next()) {
            (FixedSizeBinary(12), Some(leaf))
                if leaf.converted_type() == ConvertedType::INTERVAL =>
            {
                let mark = [(
                    EXTENSION_TYPE_NAME_KEY.to_owned(),
                    PARQUET_INTERVAL.to_owned(),
                )];
                return Arc::new(field.clone().with_metadata(HashMap::from(mark)));
            }
            // As nanoseconds, Spark's 9999-12-31 would wrap around to another date.
            (Timestamp(_, zone), Some(leaf)) if leaf.physical_type() == Type::INT96 => {
                // Spark, Hive and Impala write these in UTC.
                let utc = (!leaves.has_arrow_schema).then(|| "UTC".into());
                Timestamp(TimeUnit::Microsecond, zone.clone().or(utc))
            }
            (Binary, Some(leaf)) if leaf.converted_type() == ConvertedType::ENUM => Utf8View,
            // A view does not copy a dictionary's long value for each row.
            (Utf8 | LargeUtf8, _) => Utf8View,
            (Binary | LargeBinary, _) => BinaryView,
            _ => stated.clone(),
        },
    };
    Arc::new(field.clone().with_data_type(ty))
}
