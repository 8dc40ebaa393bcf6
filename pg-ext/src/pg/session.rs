//! The session that a function was called in, as the store's way to Postgres.

use std::ops::ControlFlow;
use std::rc::Rc;

use pgrx::pg_sys;
use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::data::key_map::KeyMap;
use scd2_core::data::time::Time;
use scd2_core::rules::load::Sieve;
use scd2_core::store::{Environment, Limits};
use scd2_pg_store::session::{
    Db, Driver, Listing, Mode, Name, Oid, Published, Relation, Session, Texts, TypeFacts, TypeId,
};
use scd2_pg_store::sql::{self, quote};

use super::codec::Datums;
use super::encoding::to_server;
use super::formats::{PinnedFormats, ServerZone};
use super::scope::{self, with_catalog_path};
use super::scratch::with_scratch;
use super::sift::SharedMap;
use super::text::from_c;
use super::{catalog, error, heap, lookup, progress, spi};

#[derive(Clone, Copy)]
pub struct InServer;

impl Driver for InServer {
    type Codec = Datums;

    fn session(&self, mode: Mode) -> Db {
        Db(Rc::new(Spi(mode)))
    }

    fn codec(&self, mode: Mode, binding: &Rc<Binding>, types: &[TypeId]) -> Result<Datums> {
        Datums::new(mode, binding, types)
    }
}

pub fn clock() -> Time {
    // SAFETY: it only reads the clock.
    unsafe { pg_sys::GetCurrentTimestamp() }
}

struct Spi(Mode);

/// A cancel or a lack of memory is raised as Postgres's own error, and so never returned.
impl Environment for Spi {
    fn clock(&self) -> Time {
        clock()
    }

    fn limits(&self) -> Limits {
        // SAFETY: a backend has one thread.
        Limits::within(unsafe { pg_sys::maintenance_work_mem as usize * 1024 })
    }

    fn local_zone(&self) -> Option<String> {
        // SAFETY: a session always has a zone, whose name is terminated.
        Some(unsafe { from_c(pg_sys::pg_get_timezone_name(pg_sys::session_timezone)) })
    }

    fn show_progress(&self, phase: &str, rows: u64) {
        progress::show(&format!("/* scd2: {phase}, {rows} rows */ "));
    }

    fn checkpoint(&self) -> Result<()> {
        heap::check_memory();
        error::check_for_interrupts();
        Ok(())
    }

    fn require_room(&self, bytes: usize) -> Result<()> {
        heap::require_room(bytes);
        Ok(())
    }
}

impl Session for Spi {
    fn resolve(&self, text: &str) -> Result<Option<Listing>> {
        Ok(with_scratch(|| catalog::resolve(text)))
    }

    fn place_for(&self, text: &str) -> Result<Name> {
        Ok(catalog::place_for(text))
    }

    fn listing(&self, relation: Oid) -> Result<Option<Listing>> {
        Ok(with_scratch(|| catalog::listing(relation.into())))
    }

    fn named(&self, name: &Name) -> Result<Option<Listing>> {
        Ok(with_scratch(|| catalog::named(name)))
    }

    fn open(&self, relation: Oid) -> Result<Option<Relation>> {
        with_scratch(|| catalog::open(relation.into()))
    }

    fn lock_against_writers(&self, relation: Oid) -> Result<()> {
        // SAFETY: any oid can be locked.
        unsafe { pg_sys::LockRelationOid(relation.into(), pg_sys::ShareRowExclusiveLock as i32) };
        Ok(())
    }

    fn types_named(&self, names: &[String]) -> Result<Vec<TypeId>> {
        let (query, mut types) = (sql::nulls_of(names), Vec::new());
        // SAFETY: there are no parameters.
        with_catalog_path(|| unsafe {
            spi::stream(self.0, &query, &[], |tuple| {
                types = tuple.types();
                Ok(ControlFlow::Continue(()))
            })
        })?;
        let id = |(oid, typmod, collation)| catalog::type_id(oid, typmod, collation);
        Ok(types.into_iter().map(id).collect())
    }

    fn describe(&self, id: TypeId) -> Result<TypeFacts> {
        let oid = id.oid.into();
        Ok(with_scratch(|| TypeFacts {
            id,
            declaration: lookup::declaration(oid, id.typmod, id.collation.into()),
            cast_name: lookup::type_name(oid, -1),
            // SAFETY: a catalog lookup, which gives no oid for a type that is gone.
            travels_as_text: unsafe { pg_sys::get_array_type(oid) } == pg_sys::Oid::INVALID,
            operators: lookup::less_than(oid).map(lookup::schema_of_operator),
        }))
    }

    fn acts_as(&self, role: Oid) -> Result<bool> {
        // SAFETY: a catalog lookup.
        Ok(unsafe { pg_sys::has_privs_of_role(pg_sys::GetUserId(), role.into()) })
    }

    fn role_sql(&self, role: Oid) -> Result<String> {
        // SAFETY: a catalog lookup, which raises an error for a role that is gone.
        Ok(quote(&unsafe {
            from_c(pg_sys::GetUserNameFromId(role.into(), false))
        }))
    }

    fn identifier(&self, name: &str) -> String {
        // SAFETY: the name is a terminated string.
        unsafe { from_c(pg_sys::quote_identifier(to_server(name))) }
    }

    fn query(&self, sql: &str, params: &[Option<&str>]) -> Result<Vec<Texts>> {
        with_catalog_path(|| spi::texts(self.0, sql, params))
    }

    fn select(&self, sql: &str) -> Result<Vec<Texts>> {
        spi::texts(self.0, sql, &[])
    }

    fn command(&self, sql: &str) -> Result<Vec<Texts>> {
        spi::texts(Mode::Writing, sql, &[])
    }

    fn command_in_zone(&self, sql: &str, zone: &str) -> Result<Vec<Texts>> {
        let _pinned = PinnedFormats::new(ServerZone::named(zone)?);
        self.command(sql)
    }

    fn respell(&self, query: &str, _free: &str) -> Result<String> {
        Ok(spi::respelled(query))
    }

    fn is_in_server(&self) -> bool {
        true
    }

    fn notice(&self, message: &str) {
        error::notice(message);
    }

    fn with_new_snapshot(&self, work: &mut dyn FnMut()) {
        scope::with_new_snapshot(work);
    }

    fn as_owner(&self, owner: Oid, work: &mut dyn FnMut()) {
        scope::as_owner(owner.into(), work);
    }

    fn would_empower(&self, _: Oid) -> Result<bool> {
        Ok(false)
    }

    fn least_for_workers(&self) -> Option<u64> {
        // Each worker has to load this library, so they pay later than Postgres takes them to.
        const SLOWER_START: u64 = 4;
        // SAFETY: a backend has one thread.
        unsafe {
            let pages = SLOWER_START * pg_sys::min_parallel_table_scan_size as u64;
            (pg_sys::max_parallel_workers_per_gather > 0).then(|| pages * u64::from(pg_sys::BLCKSZ))
        }
    }

    fn publish(&self, sieve: &Sieve, map: KeyMap<'_>) -> Option<Box<dyn Published>> {
        Some(Box::new(SharedMap::create(sieve, map)?))
    }

    fn with_free_gather(&self, work: &mut dyn FnMut()) {
        scope::with_free_gather(work);
    }
}
