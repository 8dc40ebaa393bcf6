//! A follower's calls on its history.

use scd2_core::Result;
use scd2_core::engine::{self, Loaded};
use scd2_core::rules::load::Following;
use scd2_pg_store::follower::FollowerTable;
use scd2_pg_store::session::Db;

use crate::source::Load;
use crate::transaction::{Client, Intent};

impl Client {
    /// Like [`Client::apply`], but it leaves the warnings to the caller.
    pub fn follow(&mut self, target: &str, load: Load) -> Result<Loaded> {
        self.on_load(Intent::Write, target, load, |store, request| {
            if matches!(request.following, Some(Following::Stream(_))) {
                store.allow_vacuum();
            }
            engine::apply(store, request)
        })
    }

    /// See [`engine::live_values`].
    pub fn live_values(
        &mut self,
        target: &str,
        keys: &[Vec<String>],
        columns: &[&str],
        show: impl FnMut(usize, Vec<Option<String>>) -> Result<()>,
    ) -> Result<()> {
        self.on_target(Intent::Write, target, |store| {
            store.allow_vacuum();
            engine::live_values(store, keys, columns, show)
        })
    }

    /// Says whether the dimension was followed.
    pub fn stop_following(&mut self, target: &str) -> Result<bool> {
        self.on_target(Intent::Write, target, engine::stop_following)
    }

    /// Works on the table in which the follower of a schema keeps its place. The schema is named as SQL would.
    pub fn on_follower<T>(
        &mut self,
        schema: &str,
        work: impl FnOnce(&FollowerTable) -> Result<T>,
    ) -> Result<T> {
        self.call(Intent::Write, |server| {
            work(&FollowerTable::new(Db(server.clone()), schema)?)
        })
    }
}
