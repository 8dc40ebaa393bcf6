//! A Parquet file's footer, read within the limits.

use std::fs::File;

use parquet::file::FOOTER_SIZE;
use parquet::file::metadata::{FooterTail, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use scd2_core::{Error, Result};
use thrift::protocol::{TCompactInputProtocol, TInputProtocol, TType};

use crate::errors::invalid_file;
use crate::limits::{MAX_DEPTH, too_deep};

/// The numbers of two fields in Parquet's Thrift definition.
const SCHEMA: i16 = 2;
const NUM_CHILDREN: i16 = 5;

pub fn read_footer(file: &File) -> Result<ParquetMetaData> {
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
    ParquetMetaDataReader::decode_metadata(&footer).map_err(broken)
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
