//! Many values as one `bytea`, which goes through a sort at a fraction of the cost of as many columns.
//!
//! Each value is a [`Form`] byte and then its bytes, so that a copy of the whole can be read in place.

use std::alloc::Layout;

use bumpalo::Bump;
use pgrx::pg_sys::{self, Datum};

use super::text::content;
use super::types::Type;

const ALIGNMENT: usize = pg_sys::MAXIMUM_ALIGNOF as usize;
const MAX_VARLENA: usize = (1 << 30) - 1;
const HEADER: usize = pg_sys::VARHDRSZ;

#[repr(u8)]
enum Form {
    Null,
    /// The datum itself.
    Word,
    /// A varlena with a one-byte header, which needs no alignment.
    Short,
    Aligned,
}

#[derive(Default)]
pub(super) struct Packer(Vec<u8>);

impl Packer {
    /// A `bytea` that lasts until the next call.
    ///
    /// # Safety
    /// Each datum is of the type beside it.
    #[inline]
    pub unsafe fn pack<'t>(
        &mut self,
        values: impl Iterator<Item = (&'t Type, Option<Datum>)>,
    ) -> Datum {
        let out = &mut self.0;
        out.resize(HEADER, 0);
        for (ty, value) in values {
            let Some(value) = value else {
                out.push(Form::Null as u8);
                continue;
            };
            // SAFETY: as required.
            match unsafe { ty.bytes(value) } {
                None => {
                    out.push(Form::Word as u8);
                    out.extend_from_slice(&value.value().to_ne_bytes());
                }
                // SAFETY: a varlena has a header.
                Some(bytes)
                    if ty.is_varlena() && unsafe { pgrx::varatt_is_1b(bytes.as_ptr().cast()) } =>
                {
                    out.push(Form::Short as u8);
                    out.extend_from_slice(bytes);
                }
                Some(bytes) => {
                    out.push(Form::Aligned as u8);
                    out.resize(HEADER + (out.len() - HEADER).next_multiple_of(ALIGNMENT), 0);
                    out.extend_from_slice(bytes);
                }
            }
        }
        // SAFETY: the buffer starts with room for the header, and `malloc` aligned it.
        unsafe {
            // Postgres words the error for a row that no varlena can hold.
            if out.len() > MAX_VARLENA {
                pg_sys::palloc(out.len());
            }
            pgrx::set_varsize_4b(out.as_mut_ptr().cast(), out.len() as i32);
        }
        self.packed()
    }

    /// What was packed last.
    pub fn packed(&self) -> Datum {
        self.0.as_ptr().into()
    }
}

/// The values that [`Packer::pack`] was given with these types. They last as long as the arena's contents.
///
/// # Safety
/// The datum was packed with these very types.
#[inline]
pub(super) unsafe fn unpack<'t>(
    packed: Datum,
    types: impl Iterator<Item = &'t Type>,
    arena: &Bump,
) -> impl Iterator<Item = Option<Datum>> {
    // SAFETY: the datum is a bytea, and the allocation is new and as long as its content.
    let bytes: &[u8] = unsafe {
        let content = content(packed);
        let layout = Layout::from_size_align(content.len(), ALIGNMENT);
        let copy = arena
            .alloc_layout(layout.expect("a datum is at most 1 GB"))
            .as_ptr();
        copy.copy_from_nonoverlapping(content.as_ptr(), content.len());
        std::slice::from_raw_parts(copy, content.len())
    };
    let mut at = 0;
    types.map(move |ty| {
        let form = bytes[at];
        at += 1;
        if form == Form::Null as u8 {
            return None;
        }
        if form == Form::Word as u8 {
            let word = usize::from_ne_bytes(*bytes[at..].first_chunk()?);
            at += size_of::<usize>();
            return Some(word.into());
        }
        if form == Form::Aligned as u8 {
            at = at.next_multiple_of(ALIGNMENT);
        }
        let value = bytes[at..].as_ptr().into();
        // SAFETY: a value of this type starts here.
        at += unsafe { ty.bytes(value) }?.len();
        Some(value)
    })
}
