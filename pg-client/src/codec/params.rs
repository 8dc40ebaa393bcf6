//! Values as a statement's parameters, and questions to the server about many values at once.

use std::ops::ControlFlow;

use scd2_core::Result;
use scd2_pg_store::session::Oid;

use crate::catalog::{ArrayType, Type};
use crate::executor::settings::{self, PinnedSetting};
use crate::executor::{Executor, TEXT};
use crate::pq::Argument;

/// A type, and its array type.
#[derive(Clone, Copy)]
pub struct ArrayOids {
    element: Oid,
    array: Oid,
}

pub const BIGINTS: ArrayOids = ArrayOids {
    element: 20,
    array: 1016,
};
pub const OIDS: ArrayOids = ArrayOids {
    element: 26,
    array: 1028,
};
pub const TIDS: ArrayOids = ArrayOids {
    element: 27,
    array: 1010,
};
pub const TEXTS: ArrayOids = ArrayOids {
    element: TEXT,
    array: 1009,
};

/// Appends a value as arrays and `COPY` have it: after its length, which is -1 for NULL.
#[inline]
pub fn put_with_length(out: &mut Vec<u8>, wire: Option<&[u8]>) {
    out.extend_from_slice(&wire.map_or(-1, |it| it.len() as i32).to_be_bytes());
    out.extend_from_slice(wire.unwrap_or_default());
}

/// The reverse of [`put_with_length`].
#[inline]
pub fn take_with_length<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = i32::from_be_bytes(*rest.split_off(..4)?.first_chunk()?);
    rest.split_off(..usize::try_from(length).ok()?)
}

pub fn binary_array<W: AsRef<[u8]>>(
    oids: ArrayOids,
    items: impl ExactSizeIterator<Item = Option<W>>,
) -> Argument {
    let [dimensions, may_have_nulls, lower_bound] = [1; 3];
    let header = [
        dimensions,
        may_have_nulls,
        oids.element,
        items.len() as u32,
        lower_bound,
    ];
    let mut value = header.map(u32::to_be_bytes).concat();
    items.for_each(|item| put_with_length(&mut value, item.as_ref().map(W::as_ref)));
    Argument {
        ty: oids.array,
        value: Some(value),
        is_binary: true,
    }
}

pub fn one(ty: &Type, wire: Option<&[u8]>) -> Argument {
    Argument {
        ty: ty.facts.id.oid,
        value: wire.map(Vec::from),
        is_binary: ty.format.binary().is_some(),
    }
}

/// Of text, if the type has no array type.
pub fn array<'a>(ty: &Type, wires: impl ExactSizeIterator<Item = Option<&'a [u8]>>) -> Argument {
    match ty.array {
        None => binary_array(TEXTS, wires),
        Some(array) if ty.format.binary().is_some() => binary_array(
            ArrayOids {
                element: ty.facts.id.oid,
                array: array.oid,
            },
            wires,
        ),
        Some(array) => text_array(array, wires),
    }
}

fn text_array<'a>(array: ArrayType, wires: impl Iterator<Item = Option<&'a [u8]>>) -> Argument {
    let mut literal = vec![b'{'];
    for (position, wire) in wires.enumerate() {
        literal.extend((position > 0).then_some(array.delimiter));
        let escaped = |&byte: &u8| {
            matches!(byte, b'"' | b'\\')
                .then_some(b'\\')
                .into_iter()
                .chain([byte])
        };
        match wire {
            Some(text) => literal.extend(
                [b'"']
                    .into_iter()
                    .chain(text.iter().flat_map(escaped))
                    .chain([b'"']),
            ),
            None => literal.extend(b"NULL"),
        }
    }
    literal.push(b'}');
    Argument {
        ty: array.oid,
        value: Some(literal),
        is_binary: false,
    }
}

/// The settings under which a type's values are read as they travel.
pub fn input_pins(ty: &Type) -> Vec<PinnedSetting> {
    Vec::from_iter(
        ty.pins()
            .into_iter()
            .filter(|it| *it == settings::PLAIN_MONEY),
    )
}

/// What an expression in `v` gives for each item of an array, in binary form. `v` has the type `cast_name`.
pub fn evaluate_each(
    executor: &Executor,
    pins: &[PinnedSetting],
    expression: &str,
    items: Argument,
    cast_name: &str,
) -> Result<Vec<Vec<u8>>> {
    let sql = format!(
        "SELECT {expression} FROM (SELECT pg_catalog.unnest($1)::{cast_name} AS v, pg_catalog.generate_subscripts($1, 1) AS n) u ORDER BY n"
    );
    let mut answers = Vec::new();
    executor.stream(pins, &sql, &[items], |chunk| {
        answers.extend((0..chunk.rows()).map(|row| chunk.get(row, 0).unwrap_or_default().to_vec()));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(answers)
}

/// Has the server read texts as values of a type.
pub fn parse<'a>(
    executor: &Executor,
    ty: &Type,
    zone: &str,
    texts: impl ExactSizeIterator<Item = &'a str>,
) -> Result<Vec<Vec<u8>>> {
    let pins = [settings::formats(zone), ty.pins()].concat();
    let items = binary_array(TEXTS, texts.map(Some));
    evaluate_each(executor, &pins, &ty.assigned("v"), items, "pg_catalog.text")
}
