//! A Parquet file's footer, read within the limits.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::ConvertedType;
use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{
    FooterTail, ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader,
};
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type, TypePtr};
use scd2_core::{Error, Result};
use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use crate::errors::invalid_file;
use crate::limits::{MAX_DEPTH, too_deep};

/// The numbers of two fields in Parquet's Thrift definition.
const SCHEMA: i16 = 2;
const NUM_CHILDREN: i16 = 5;

/// The contents to decode by, and the schema as the file states it.
pub fn read_footer(file: &File) -> Result<(ParquetMetaData, SchemaDescPtr)> {
    let before = |end: u64, length: usize| {
        let start = end.checked_sub(length as u64);
        let start = start.ok_or_else(|| broken("The file is shorter than its footer."))?;
        Ok::<_, Error>((start, file.get_bytes(start, length).map_err(broken)?))
    };
    let (end, tail) = before(file.len(), FOOTER_SIZE)?;
    let tail = FooterTail::try_from(&tail[..]).map_err(broken)?;
    let (_, footer) = before(end, tail.metadata_length())?;
    if is_too_deep(&footer).map_err(broken)? {
        return Err(too_deep());
    }
    let stated = ParquetMetaDataReader::decode_schema(&footer).map_err(broken)?;
    let root = with_raw_intervals(&stated.root_schema_ptr()).map_err(broken)?;
    let options = ParquetMetaDataOptions::new().with_schema(Arc::new(SchemaDescriptor::new(root)));
    let contents = ParquetMetaDataReader::decode_metadata_with_options(&footer, Some(&options));
    Ok((contents.map_err(broken)?, stated))
}

/// The `parquet` crate drops the months of an interval, so it is asked for the bytes instead.
fn with_raw_intervals(ty: &TypePtr) -> parquet::errors::Result<TypePtr> {
    Ok(Arc::new(match &**ty {
        Type::GroupType { basic_info, fields } => Type::GroupType {
            basic_info: basic_info.clone(),
            fields: fields
                .iter()
                .map(with_raw_intervals)
                .collect::<parquet::errors::Result<_>>()?,
        },
        Type::PrimitiveType {
            basic_info,
            physical_type,
            type_length,
            ..
        } if basic_info.converted_type() == ConvertedType::INTERVAL => {
            Type::primitive_type_builder(ty.name(), *physical_type)
                .with_repetition(basic_info.repetition())
                .with_length(*type_length)
                .build()?
        }
        other => other.clone(),
    }))
}

fn broken(cause: impl ToString) -> Error {
    invalid_file("the Parquet footer is missing or damaged, so the file may be cut off")
        .detail(cause.to_string())
}

/// The `parquet` crate recurses through a schema with no limit, and a stack overflow cannot be caught.
fn is_too_deep(footer: &[u8]) -> thrift::Result<bool> {
    let mut input = TCompactInputProtocol::new(footer);
    input.read_struct_begin()?;
    if !skip_to_field(&mut input, SCHEMA)? {
        return Ok(false);
    }
    // The schema is a tree in preorder. Each open group has this many children still to come.
    let mut open: Vec<i32> = Vec::new();
    for _ in 0..input.read_list_begin()?.size {
        while open.pop_if(|left| *left <= 0).is_some() {}
        if let Some(left) = open.last_mut() {
            *left -= 1;
        }
        let mut children = 0;
        input.read_struct_begin()?;
        while skip_to_field(&mut input, NUM_CHILDREN)? {
            children = input.read_i32()?;
        }
        input.read_struct_end()?;
        if children > 0 && open.len() > MAX_DEPTH {
            return Ok(true);
        }
        open.push(children);
    }
    Ok(false)
}

/// Gives `false` at the end of the struct.
fn skip_to_field(input: &mut impl TInputProtocol, id: i16) -> thrift::Result<bool> {
    loop {
        let field = input.read_field_begin()?;
        match field.field_type {
            TType::Stop => return Ok(false),
            _ if field.id == Some(id) => return Ok(true),
            other => input.skip(other)?,
        }
    }
}
