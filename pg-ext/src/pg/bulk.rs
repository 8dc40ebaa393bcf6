//! Inserts rows a page at a time, as COPY does, into a table where nothing else could tell the difference.

use std::ffi::c_int;
use std::ptr::null_mut;
use std::rc::Rc;

use pgrx::pg_sys::{self, Datum, TupleTableSlot};
use scd2_pg_store::ROW_NUMBER;
use scd2_pg_store::session::BulkInsert;

use super::cells::DatumCell;
use super::columns::{ColumnTypes, Streamed};
use super::error::catching;
use super::scratch::{Scratch, with_scratch};
use super::text::from_c;

const ROWS_AT_ONCE: usize = 256;

// Declared here, so that one guard serves many rows, and keeps a constraint's error whole.
unsafe extern "C-unwind" {
    fn ExecStoreHeapTuple(
        tuple: pg_sys::HeapTuple,
        slot: *mut TupleTableSlot,
        should_free: bool,
    ) -> *mut TupleTableSlot;
    fn ExecConstraints(
        table: *mut pg_sys::ResultRelInfo,
        slot: *mut TupleTableSlot,
        state: *mut pg_sys::EState,
    );
    fn ExecInsertIndexTuples(
        table: *mut pg_sys::ResultRelInfo,
        slot: *mut TupleTableSlot,
        state: *mut pg_sys::EState,
        is_update: bool,
        tolerates_duplicates: bool,
        conflicted: *mut bool,
        arbiters: *mut pg_sys::List,
        #[cfg(not(feature = "pg15"))] only_summarizing: bool,
    ) -> *mut pg_sys::List;
}

/// Where an attribute's value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Feed {
    Column(usize),
    Number,
    Null,
}

pub struct BulkWriter {
    relation: pg_sys::Relation,
    feeds: Vec<Feed>,
    /// For a table that this load has created. Otherwise null.
    state: pg_sys::BulkInsertState,
    columns: Rc<ColumnTypes>,
    slots: Vec<*mut TupleTableSlot>,
    /// Where the state and the slots are.
    memory: Scratch,
    /// The attributes that are `NOT NULL`.
    required: Vec<usize>,
    /// One row's, for each attribute.
    values: Vec<Datum>,
    nulls: Vec<bool>,
    staged: Vec<Staged>,
    /// Where the staged tuples are.
    tuples: Scratch,
}

/// A row that is ready to be inserted.
struct Staged {
    tuple: pg_sys::HeapTuple,
    lacks_required: bool,
}

/// Whether an `INSERT` would do no more than check constraints and write the heap and its indexes.
unsafe fn is_plain(relation: pg_sys::Relation) -> bool {
    // SAFETY: the relation is open.
    unsafe {
        let class = &*(*relation).rd_rel;
        let fires = |it: &pg_sys::TriggerDesc| {
            it.trig_insert_before_row
                || it.trig_insert_after_row
                || it.trig_insert_before_statement
                || it.trig_insert_after_statement
        };
        let (user, insert) = (pg_sys::GetUserId(), pg_sys::ACL_INSERT as pg_sys::AclMode);
        // Auditing and security modules watch through this hook.
        let is_watched = (&raw const pg_sys::ExecutorCheckPerms_hook)
            .read()
            .is_some();
        class.relkind as u8 == pg_sys::RELKIND_RELATION
            && class.relam == pg_sys::HEAP_TABLE_AM_OID
            && !(class.relhasrules || class.relrowsecurity)
            && !(class.relispartition || class.relhassubclass)
            && !(*relation).trigdesc.as_ref().is_some_and(fires)
            && !is_watched
            && pg_sys::pg_class_aclcheck((*relation).rd_id, user, insert)
                == pg_sys::AclResult::ACLCHECK_OK
    }
}

/// `None` if an attribute would need its default, a cast or a domain's check.
unsafe fn feeds(
    relation: pg_sys::Relation,
    columns: &ColumnTypes,
    insert: BulkInsert<'_>,
) -> Option<Vec<Feed>> {
    let written = insert.columns;
    // SAFETY: the relation is open, and a name is terminated.
    let feed = |attribute: &pg_sys::FormData_pg_attribute| unsafe {
        if attribute.attisdropped {
            return Some(Feed::Null);
        }
        let name = from_c(attribute.attname.data.as_ptr());
        let mut typmod = attribute.atttypmod;
        let base = pg_sys::getBaseTypeAndTypmod(attribute.atttypid, &raw mut typmod);
        match written.iter().find(|&&it| columns.name(it) == name) {
            _ if attribute.attgenerated != 0 => None,
            _ if pg_sys::DomainHasConstraints(attribute.atttypid) => None,
            Some(&column) => {
                let ty = &columns.types[column];
                ((ty.oid, ty.typmod) == (base, typmod)).then_some(Feed::Column(column))
            }
            None if insert.is_numbered && name == ROW_NUMBER => {
                (base == pg_sys::INT8OID).then_some(Feed::Number)
            }
            None => {
                let has_default = attribute.atthasdef || attribute.attidentity != 0;
                (!has_default && base == attribute.atttypid).then_some(Feed::Null)
            }
        }
    };
    // SAFETY: likewise.
    let attributes = unsafe { pgrx::PgTupleDesc::from_pg_unchecked((*relation).rd_att) };
    let feeds: Vec<_> = attributes.iter().map(feed).collect::<Option<_>>()?;
    let is_fed = |&column: &usize| feeds.contains(&Feed::Column(column));
    written.iter().all(is_fed).then_some(feeds)
}

impl BulkWriter {
    /// `None` if it takes a statement.
    pub(super) fn new(columns: &Rc<ColumnTypes>, insert: BulkInsert<'_>) -> Option<Self> {
        // SAFETY: the load has locked the table, and the relation is closed unless the writer keeps it.
        unsafe {
            let relation =
                pg_sys::table_open(insert.table.oid.into(), pg_sys::RowExclusiveLock as i32);
            // An extension that reroutes inserts, as to a hypertable's chunks, leaves the table itself empty.
            let holds_its_rows = match insert.is_new_table {
                true => (*relation).rd_createSubid != 0,
                false => {
                    pg_sys::RelationGetNumberOfBlocksInFork(
                        relation,
                        pg_sys::ForkNumber::MAIN_FORKNUM,
                    ) > 0
                }
            };
            let feeds = (holds_its_rows && is_plain(relation))
                .then(|| with_scratch(|| feeds(relation, columns, insert)));
            let Some(feeds) = feeds.flatten() else {
                pg_sys::table_close(relation, pg_sys::NoLock as i32);
                return None;
            };
            let memory = Scratch::lasting();
            let attributes = pgrx::PgTupleDesc::from_pg_unchecked((*relation).rd_att);
            let required = attributes
                .iter()
                .enumerate()
                .filter(|(_, it)| it.attnotnull);
            Some(Self {
                relation,
                required: required.map(|(place, _)| place).collect(),
                values: vec![0.into(); feeds.len()],
                nulls: vec![true; feeds.len()],
                staged: Vec::new(),
                tuples: Scratch::lasting(),
                feeds,
                state: match insert.is_new_table {
                    true => memory.hold(|| pg_sys::GetBulkInsertState()),
                    false => null_mut(),
                },
                columns: columns.clone(),
                slots: Vec::new(),
                memory,
            })
        }
    }

    /// # Safety
    /// `value` gives a datum of the type that it is told, which is that of the column.
    #[inline]
    unsafe fn stage(&mut self, number: i64, value: impl Fn(usize, pg_sys::Oid) -> Option<Datum>) {
        for ((feed, datum), is_null) in self.feeds.iter().zip(&mut self.values).zip(&mut self.nulls)
        {
            let given = match *feed {
                Feed::Column(column) => value(column, self.columns.types[column].oid),
                Feed::Number => Some(number.into()),
                Feed::Null => None,
            };
            (*datum, *is_null) = (given.unwrap_or(0.into()), given.is_none());
        }
        // SAFETY: the relation is open, and the values have their attributes' types. They are copied.
        let tuple = self.tuples.hold(|| unsafe {
            pg_sys::heap_form_tuple(
                (*self.relation).rd_att,
                self.values.as_mut_ptr(),
                self.nulls.as_mut_ptr(),
            )
        });
        let lacks_required = self.required.iter().any(|&it| self.nulls[it]);
        self.staged.push(Staged {
            tuple,
            lacks_required,
        });
    }

    /// See [`scd2_pg_store::session::Codec::stage`].
    #[inline]
    pub(super) fn stage_streamed(&mut self, row: &Streamed<'_>, others: &[DatumCell<'_>]) {
        let values = row.values(&self.columns);
        // SAFETY: the row has checked its types, and each cell checks its own.
        unsafe {
            self.stage(0, |column, ty| {
                values[column].or_else(|| others[column].datum_of(ty))
            })
        }
    }

    /// Inserts those that are staged, and then these, which are numbered from `first`.
    pub(super) fn insert(&mut self, rows: &[&[DatumCell<'_>]], first: i64) {
        for (row, number) in rows.iter().zip(first..) {
            if self.staged.len() >= ROWS_AT_ONCE {
                self.flush();
            }
            // SAFETY: each cell checks its type.
            unsafe { self.stage(number, |column, ty| row[column].datum_of(ty)) };
        }
        self.flush();
    }

    fn flush(&mut self) {
        let staged = std::mem::take(&mut self.staged);
        // SAFETY: the relation is open, and the slots share a copy of its descriptor that needs no releasing.
        self.memory.hold(|| unsafe {
            if self.slots.len() < staged.len() {
                let descriptor = pg_sys::CreateTupleDescCopy((*self.relation).rd_att);
                let kind = &raw const pg_sys::TTSOpsHeapTuple;
                let slot = || pg_sys::MakeSingleTupleTableSlot(descriptor, kind);
                self.slots.resize_with(staged.len(), slot);
            }
        });
        // SAFETY: the tuples are the table's, and there is a slot for each.
        self.tuples.run(|| unsafe { self.write(&staged) });
    }

    /// Leaves what it allocates in the current memory context.
    ///
    /// # Safety
    /// The tuples are the table's, and there is a slot for each.
    unsafe fn write(&self, staged: &[Staged]) {
        let (relation, slots) = (self.relation, &self.slots[..staged.len()]);
        // As with COPY FREEZE, a new table's rows stand or fall with it, so they need no vacuum.
        let options = match self.state.is_null() {
            true => 0,
            false => pg_sys::TABLE_INSERT_SKIP_FSM | pg_sys::TABLE_INSERT_FROZEN,
        };
        // SAFETY: this is what COPY does, and the closures only borrow. After an error, the abort cleans up.
        unsafe {
            pg_sys::CommandCounterIncrement();
            let (executor, mut table) = (pg_sys::CreateExecutorState(), Default::default());
            let table: *mut pg_sys::ResultRelInfo = &raw mut table;
            pg_sys::InitResultRelInfo(table, relation, 0, null_mut(), 0);
            pg_sys::ExecOpenIndices(table, false);
            // A row that can only break NOT NULL is handed to Postgres only if it does.
            let constraints = (*(*relation).rd_att).constr.as_ref();
            let has_checks = constraints.is_some_and(|it| it.num_check > 0);
            let form = || {
                for (&slot, row) in slots.iter().zip(staged) {
                    // A slot that owns its tuple spares the insert a copy.
                    ExecStoreHeapTuple(row.tuple, slot, true);
                    (*slot).tts_tableOid = (*relation).rd_id;
                    if has_checks || row.lacks_required {
                        ExecConstraints(table, slot, executor);
                    }
                }
            };
            catching(form).unwrap_or_else(|caught| caught.throw());
            let (count, command) = (slots.len() as c_int, pg_sys::GetCurrentCommandId(true));
            let (list, options) = (slots.as_ptr().cast_mut(), options as c_int);
            pg_sys::heap_multi_insert(relation, list, count, command, options, self.state);
            let index = || {
                for &slot in slots {
                    if (*table).ri_NumIndices > 0 {
                        ExecInsertIndexTuples(
                            table,
                            slot,
                            executor,
                            false,
                            false,
                            null_mut(),
                            null_mut(),
                            #[cfg(not(feature = "pg15"))]
                            false,
                        );
                    }
                    // The tuple goes with the memory context.
                    (*slot).tts_flags &= !(pg_sys::TTS_FLAG_SHOULDFREE as u16);
                }
            };
            catching(index).unwrap_or_else(|caught| caught.throw());
            pg_sys::ExecCloseIndices(table);
            pg_sys::FreeExecutorState(executor);
        }
    }
}

impl Drop for BulkWriter {
    fn drop(&mut self) {
        // After an error, the abort releases the relation and the state's buffer.
        if !std::thread::panicking() {
            // SAFETY: neither is used again.
            unsafe {
                if !self.state.is_null() {
                    pg_sys::FreeBulkInsertState(self.state);
                }
                pg_sys::table_close(self.relation, pg_sys::NoLock as i32);
            }
        }
    }
}
