//! The calls that concern whole relations, or all of them.

use scd2_core::results::AsJson;
use scd2_core::results::status::require_fresh;
use scd2_core::{Result, Spec};
use scd2_pg_store::{housekeeping, status};

use crate::operations::{Record, Show};
use crate::transaction::{Client, Intent};

impl Client {
    pub fn join(&mut self, view: &str, spec: &str) -> Result<()> {
        let joined = self.on_all(Intent::Write, |driver| {
            housekeeping::join(driver, view, spec)
        });
        joined.map_err(|error| error.about(view))
    }

    /// Gives what it dropped.
    pub fn drop_dimension(&mut self, target: &str) -> Result<Vec<Record>> {
        let dropped = self.on_all(Intent::Write, |driver| {
            housekeeping::drop_dimension(driver, target)
        });
        let dropped = dropped.map_err(|error| error.about(target))?;
        Ok(dropped.into_iter().map(AsJson::row).collect())
    }

    /// Holds the locks of these targets' loads until the transaction ends. Each comes with its spec, if it has one.
    pub fn lock_in_order(&mut self, targets: &[(&str, Option<Spec>)]) -> Result<()> {
        self.on_all(Intent::Write, |driver| {
            housekeeping::lock_in_order(driver, targets)
        })
    }

    /// Shows every row, and then with `raise` fails unless all is up to date. `source` has the followers' slots.
    pub fn status(
        &mut self,
        max_age: Option<&str>,
        source: Option<&mut Client>,
        raise: bool,
        show: Show<'_>,
    ) -> Result<()> {
        let (observer, slots) = (
            self.observer(),
            source.unwrap_or(self).on_all(Intent::Read, status::slots)?,
        );
        let rows = self.on_all(Intent::Read, |driver| {
            status::status(driver, max_age, &slots, |it| observer.warn(it))
        })?;
        rows.iter().try_for_each(|it| show(AsJson::row(it)))?;
        if raise { require_fresh(&rows) } else { Ok(()) }
    }
}
