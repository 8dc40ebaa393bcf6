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
    /// A value that needs no alignment, such as a varlena with a one-byte header.
    Loose,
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
        out.clear();
        out.extend_from_slice(&[0; HEADER]);
        for (ty, value) in values {
            let Some(value) = value else {
                out.push(Form::Null as u8);
                continue;
            };
            // SAFETY: as required.
            match unsafe { ty.bytes(value) } {
                None => {
                    let mut word = [Form::Word as u8; 1 + size_of::<usize>()];
                    word[1..].copy_from_slice(&value.value().to_ne_bytes());
                    out.extend_from_slice(&word);
                }
                Some(bytes) if ty.needs_no_alignment(bytes) => {
                    out.push(Form::Loose as u8);
                    out.extend_from_slice(bytes);
                }
                Some(bytes) => {
                    out.push(Form::Aligned as u8);
                    out.resize(out.len().next_multiple_of(ALIGNMENT), 0);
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

    pub fn bytes(&self) -> &[u8] {
        &self.0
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
    // SAFETY: the datum is a bytea, whose header the sort may have shortened. The allocation is new.
    unsafe {
        let content = content(packed);
        let layout = Layout::from_size_align(HEADER + content.len(), ALIGNMENT);
        let copy = arena.alloc_layout(layout.expect("a datum is at most 1 GB"));
        let start = copy.as_ptr().add(HEADER);
        start.copy_from_nonoverlapping(content.as_ptr(), content.len());
        in_place(std::slice::from_raw_parts(start, content.len()), types)
    }
}

/// Like [`unpack`], with no copy. The values last as long as the bytes.
///
/// # Safety
/// The bytes are the content of such a datum, which is aligned.
#[inline]
pub(super) unsafe fn in_place<'t>(
    bytes: &[u8],
    types: impl Iterator<Item = &'t Type>,
) -> impl Iterator<Item = Option<Datum>> {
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
            at = (HEADER + at).next_multiple_of(ALIGNMENT) - HEADER;
        }
        let value = bytes[at..].as_ptr().into();
        // SAFETY: a value of this type starts here.
        at += unsafe { ty.bytes(value) }?.len();
        Some(value)
    })
}
