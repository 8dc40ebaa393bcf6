//! Finding the version of each fact `f`, at a cost that no long history multiplies.

use scd2_core::Result;
use scd2_core::store::Tables;

use super::PgFacts;
use super::search::{Pick, Search, Way};
use crate::citus;
use crate::session::Codec;
use crate::sql::{self, builtin};

/// Trying so many versions for a fact costs what probing the index does.
const LONG_HISTORY: u64 = 200;
/// Probing for a fact costs what reading so many versions does.
const VERSIONS_PER_PROBE: f64 = 20.0;

impl<C: Codec> PgFacts<'_, C> {
    pub(super) fn choose_search(&self, facts: u64) -> Result<Search> {
        let (db, target) = (&self.tables.typed.db, self.tables.target()?);
        if !self.tables.nature().is_indexed || citus::is_distributed(db, &self.relation)? {
            return Ok(Search::Join);
        }
        let key = (self.binding().key.iter()).map(|&it| self.intervals.column("d", it));
        let long_history = format!(
            "SELECT 1 FROM {} d GROUP BY {} HAVING pg_catalog.count(*) {} {LONG_HISTORY} LIMIT 1",
            self.intervals.table(),
            sql::list(key),
            builtin(">")
        );
        let are_few = facts as f64 * VERSIONS_PER_PROBE < self.tables.estimate(target)?;
        Ok(match are_few || !db.select(&long_history)?.is_empty() {
            true => Search::Probe,
            false => Search::Join,
        })
    }

    /// At most one version meets any of them.
    pub(super) fn ways(&self) -> Vec<Way> {
        let Some(time) = &self.time else {
            return vec![self.way(self.intervals.is_live("d"), Pick::Last)];
        };
        let mut ways = vec![self.way(self.intervals.holds("d", time), Pick::LastBegunBy(time))];
        if self.takes_first {
            let comes_first = self.intervals.comes_first_after("d", time);
            ways.push(self.way(
                format!("{comes_first} AND {}", self.is_recent()),
                Pick::First,
            ));
        }
        ways
    }

    pub(super) fn way(&self, condition: String, pick: Pick<'_>) -> Way {
        let (intervals, table) = (&self.intervals, self.intervals.table());
        let has_key = intervals.has_key("d", |part| self.key[part].clone());
        if let Search::Join = self.search.get() {
            return Way {
                versions: table.to_owned(),
                condition: format!("{has_key} AND {condition}"),
            };
        }
        let (has_begun, direction) = match pick {
            Pick::First => ("true".to_owned(), "ASC"),
            Pick::Last => ("true".to_owned(), "DESC"),
            Pick::LastBegunBy(time) => (intervals.has_begun("d", time), "DESC"),
        };
        let versions = format!(
            "(SELECT * FROM {table} d WHERE {has_key} AND {} AND {has_begun} ORDER BY {} {direction} LIMIT 1)",
            intervals.is_version("d"),
            intervals.column("d", self.binding().marks.valid_from),
        );
        Way {
            versions,
            condition,
        }
    }
}
