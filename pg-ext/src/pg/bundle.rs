//! Rows from parallel workers in bundles, since gathering them one by one costs more than scanning them.
//!
//! Each process packs its rows into a lane of its own in shared memory, and `scd2_bundle` returns what the lane
//! holds whenever that is full. The leader reads the rest from the lanes once the query has ended.

use std::rc::Rc;

use pgrx::pg_sys::{self, Datum, Oid};
use scd2_core::{Code, Error, Result};

use super::call::{FunctionCall, Reply};
use super::packed::{Packer, in_place};
use super::shared::{Magic, Segment, as_bytes};
use super::text::content;
use super::types::Type;

const MAGIC: Magic = *b"scd2lane";

/// Packed rows, each padded to a word.
#[repr(C)]
struct Lane {
    used: usize,
    bytes: [u8; (32 << 10) - size_of::<usize>()],
}

const WORD: usize = size_of::<usize>();

/// Its parts are the lanes, and the types of a row's values.
pub(super) struct Lanes(Rc<Segment>);

impl Lanes {
    pub fn create(types: &[&Type]) -> Option<Self> {
        let oids = Vec::from_iter(types.iter().map(|it| it.oid));
        // SAFETY: a backend has one thread, and an oid has no padding.
        let (workers, oids) = unsafe { (pg_sys::max_parallel_workers_per_gather, as_bytes(&oids)) };
        let lanes = vec![0; (1 + workers as usize) * size_of::<Lane>()];
        Segment::create(MAGIC, [&lanes, oids, &[], &[]]).map(Self)
    }

    pub fn handle(&self) -> u32 {
        self.0.handle
    }

    fn lane(&self, number: usize) -> Option<*mut Lane> {
        let lanes = self.0.parts[0];
        (number < lanes.len() / size_of::<Lane>())
            .then(|| lanes.cast::<Lane>().wrapping_add(number))
    }

    /// What each lane still holds, as a bundle. The workers must have ended.
    pub fn remainders(&self) -> impl Iterator<Item = Vec<u8>> {
        // SAFETY: only this process is left to write.
        ((0..).map_while(|number| self.lane(number)))
            .map(|lane| unsafe { (&(*lane).bytes)[..(*lane).used].to_vec() })
    }
}

/// Hands over each row of a bundle, with each value in its column's place in `row`.
///
/// # Safety
/// It was made for lanes of these types.
#[inline]
pub(super) unsafe fn unbundle(
    bundle: &[u8],
    columns: &[usize],
    types: &[&Type],
    row: &mut [Option<Datum>],
    mut each: impl FnMut(&[Option<Datum>]) -> Result<()>,
) -> Result<()> {
    // The rows must be aligned.
    let (mut words, mut at) = (vec![0usize; bundle.len() / WORD], 0);
    // SAFETY: the bundle is whole words, and each row says its own size.
    unsafe {
        let start = words.as_mut_ptr().cast::<u8>();
        start.copy_from_nonoverlapping(bundle.as_ptr(), bundle.len());
        while at < bundle.len() {
            let packed = content(start.add(at).into());
            at += (pg_sys::VARHDRSZ + packed.len()).next_multiple_of(WORD);
            for (&column, value) in columns.iter().zip(in_place(packed, types.iter().copied())) {
                row[column] = value;
            }
            each(row)?;
        }
    }
    Ok(())
}

/// What is kept for one place in a query.
struct Site {
    /// Keeps the lane mapped.
    _lanes: Lanes,
    lane: *mut Lane,
    types: Vec<Type>,
    packer: Packer,
}

impl Site {
    fn new(call: &FunctionCall) -> Option<Self> {
        let lanes = Lanes(Segment::find(MAGIC, call.integer(0))?);
        let types = Vec::from_iter((1..call.argument_count()).map(|it| call.argument_type(it)));
        // SAFETY: the part is oids. The leader's number is -1.
        let (expected, number) = unsafe { (lanes.0.part::<Oid>(1), pg_sys::ParallelWorkerNumber) };
        types.iter().map(|it| &it.oid).eq(expected).then_some(Self {
            lane: lanes.lane((number + 1) as usize)?,
            _lanes: lanes,
            types,
            packer: Packer::default(),
        })
    }
}

impl FunctionCall {
    /// Takes the row in the arguments, and replies with a bundle if one is ready.
    #[inline]
    pub fn bundle(&self) -> Result<Reply> {
        // SAFETY: this function keeps nothing else there.
        let site = unsafe { self.site(|| Site::new(self)) }.as_mut();
        let site = site.ok_or_else(|| {
            let message = "scd2_bundle takes only the rows of the load that calls it";
            Error::new(Code::InvalidArgument, message)
        })?;
        let values = (site.types.iter().zip(1..)).map(|(ty, index)| (ty, self.argument(index)));
        // SAFETY: these are the arguments' own types, and the lane is this process's alone.
        let (row, lane) = unsafe {
            site.packer.pack(values);
            (site.packer.bytes(), &mut *site.lane)
        };
        let end = lane.used + row.len().next_multiple_of(WORD);
        if let Some(room) = lane.bytes.get_mut(lane.used..end) {
            room[..row.len()].copy_from_slice(row);
            lane.used = end;
            return Ok(Reply::Null);
        }
        let mut bundle = [&lane.bytes[..std::mem::take(&mut lane.used)], row].concat();
        bundle.resize(end, 0);
        Ok(Reply::Bytes(bundle))
    }
}
