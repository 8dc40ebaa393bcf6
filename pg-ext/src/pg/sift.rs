//! A sift's map in shared memory, and each process's use of it through `scd2_sift`.

use std::rc::Rc;

use scd2_core::Result;
use scd2_core::data::key_map::{HoldsKeyMap, KeyMap};
use scd2_core::engine::SiftHelper;
use scd2_core::rules::load::Sieve;
use scd2_core::store::Scanned;
use scd2_pg_store::session::Published;

use super::call::FunctionCall;
use super::shared::{Magic, Segment, as_bytes};
use super::types::Type;

const MAGIC: Magic = *b"scd2sift";

/// Its parts are the map's three arrays, and the sieve as JSON.
pub(super) struct SharedMap(Rc<Segment>);

impl SharedMap {
    pub fn create(sieve: &Sieve, map: KeyMap<'_>) -> Option<Self> {
        let sieve = serde_json::to_vec(sieve).ok()?;
        // SAFETY: an entry has no padding, and no other process has this map.
        let (entries, buckets) = unsafe { (as_bytes(map.entries), as_bytes(map.buckets)) };
        Segment::create(MAGIC, [entries, buckets, map.keys, &sieve]).map(Self)
    }

    fn sieve(&self) -> Option<Sieve> {
        // SAFETY: it is bytes.
        serde_json::from_slice(unsafe { self.0.part(3) }).ok()
    }
}

impl HoldsKeyMap for SharedMap {
    #[inline]
    fn map(&self) -> KeyMap<'_> {
        // SAFETY: these are what `create` copied.
        unsafe {
            KeyMap {
                entries: self.0.part(0),
                buckets: self.0.part(1),
                keys: self.0.part(2),
            }
        }
    }
}

impl Published for SharedMap {
    fn handle(&self) -> u32 {
        self.0.handle
    }
}

/// What is kept for one place in a query.
struct Site {
    shared: SharedMap,
    helper: SiftHelper,
    /// For each column that the helper reads, its argument and that argument's type.
    arguments: Vec<Option<(usize, Type)>>,
}

impl Site {
    fn new(call: &FunctionCall) -> Option<Self> {
        let shared = SharedMap(Segment::find(MAGIC, call.integer(0))?);
        let (helper, mut arguments) = (SiftHelper::new(shared.sieve()?), Vec::new());
        for (&column, index) in helper.columns().iter().zip(1..call.argument_count()) {
            arguments.resize_with(arguments.len().max(column + 1), || None);
            arguments[column] = Some((index, call.argument_type(index)));
        }
        (call.argument_count() == 1 + helper.columns().len()).then_some(Self {
            shared,
            helper,
            arguments,
        })
    }
}

struct Arguments<'a>(&'a FunctionCall, &'a [Option<(usize, Type)>]);

impl Scanned for Arguments<'_> {
    #[inline(always)]
    fn encode(&self, column: usize, out: &mut Vec<u8>) -> Result<()> {
        match &self.1[column] {
            // SAFETY: it is the argument's own type.
            Some((index, ty)) => unsafe { ty.encode(self.0.argument(*index), out) },
            None => Ok(()),
        }
    }
}

impl FunctionCall {
    /// Whether the row in the arguments is settled in the map that the first names. With no such map, none is.
    #[inline]
    pub fn is_settled(&self) -> bool {
        // SAFETY: this function keeps nothing else there.
        let site = unsafe { self.site(|| Site::new(self)) };
        site.as_mut().is_some_and(|site| {
            let row = Arguments(self, &site.arguments);
            site.helper.settles(&site.shared.map(), &row)
        })
    }
}
