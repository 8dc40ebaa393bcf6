//! Work for Postgres's own parallel workers, through the extension's `scd2_sift` and `scd2_bundle`.

use scd2_core::Result;
use scd2_core::data::key_map::{HoldsKeyMap, KeyMap};
use scd2_core::engine::SiftHelper;
use scd2_core::rules::load::Sieve;
use scd2_core::store::SourceRelation;

use crate::columns::Columns;
use crate::session::{Db, Kind, Published, Relation};
use crate::source::PgSource;
use crate::{citus, sql};

/// The library may be newer than the extension's version, which then lacks the function.
const FUNCTION: &str = "
    SELECT format('%s.%I', pronamespace::regnamespace, proname)
    FROM pg_extension JOIN pg_depend ON (refclassid, refobjid, deptype) = (pg_extension.tableoid, pg_extension.oid, 'e')
    JOIN pg_proc ON (classid, objid) = (pg_proc.tableoid, pg_proc.oid)
    WHERE extname = 'scd2' AND proname = $1
      AND has_schema_privilege(pronamespace, 'USAGE') AND has_function_privilege(pg_proc.oid, 'EXECUTE')";

/// Postgres's `FUNC_MAX_ARGS`, less the handle.
const MOST_VALUES: usize = 99;

/// About what a row takes in its table.
const ROW_BYTES: u64 = 128;

/// The name of `scd2_bundle`, if workers may scan these many columns of this table through it.
pub(crate) fn bundler(db: &Db, table: &Relation, columns: usize) -> Result<Option<String>> {
    const IS_LARGE: &str = "SELECT true FROM pg_class WHERE oid = $1::oid AND relpersistence <> 't'
                            AND (relhassubclass OR pg_relation_size(oid) >= $2::bigint)";
    let is_table = matches!(table.kind, Kind::Table | Kind::Partitioned);
    let Some(least) = db.least_for_workers() else {
        return Ok(None);
    };
    let facts = [table.oid.to_string(), least.to_string()];
    let is_worthwhile = is_table
        && (1..=MOST_VALUES).contains(&columns)
        && (db.value(IS_LARGE, &facts.each_ref().map(|it| Some(&**it)))?).is_some();
    match is_worthwhile {
        true => db.value(FUNCTION, &[Some("scd2_bundle")]),
        false => Ok(None),
    }
}

pub struct SharedSift {
    published: Box<dyn Published>,
    /// True of each row of the source `s` that the load must see.
    test: String,
}

impl HoldsKeyMap for SharedSift {
    fn map(&self) -> KeyMap<'_> {
        self.published.map()
    }
}

impl SharedSift {
    /// `None` unless the workers would hash each value just as the load does.
    pub(crate) fn new(
        db: &Db,
        columns: &Columns,
        source: &PgSource,
        sieve: &Sieve,
        map: KeyMap<'_>,
    ) -> Result<Option<Self>> {
        let bytes = map.entries.len() as u64 * ROW_BYTES;
        if db.least_for_workers().is_none_or(|least| bytes < least) || !source.lasts() {
            return Ok(None);
        }
        let (feeds, relation) = (source.feeds(columns, 0)?, &source.relation);
        let needs_no_cast = |&(column, attribute): &(usize, usize)| {
            (relation.attributes[attribute].ty).fits(columns.types[column].id)
        };
        let value = |column: &usize| match feeds.iter().find(|feed| feed.0 == *column) {
            Some(&(_, attribute)) => source.value(attribute),
            None => "NULL::pg_catalog.int4".to_owned(),
        };
        let values = Vec::from_iter(SiftHelper::new(sieve.clone()).columns().iter().map(value));
        // Citus could send the call to its own workers, which are on other machines.
        if citus::may_be_remote(db, relation)?
            || values.len() > MOST_VALUES
            || !feeds.iter().all(needs_no_cast)
        {
            return Ok(None);
        }
        let Some(function) = db.value(FUNCTION, &[Some("scd2_sift")])? else {
            return Ok(None);
        };
        Ok(db.publish(sieve, map).map(|published| Self {
            test: format!("{function}({}, {})", published.handle(), sql::list(values)),
            published,
        }))
    }

    /// A query for these values of the rows that are left.
    pub(crate) fn query(&self, source: &PgSource, values: &[String]) -> String {
        let (name, test) = (source.relation.name.sql(), &self.test);
        if matches!(source.relation.kind, Kind::Table | Kind::Partitioned) {
            return format!("SELECT {} FROM {name} s WHERE {test}", values.join(", "));
        }
        // A condition could be pushed below a view's joins, and settle a row that the view leaves out.
        // A volatile value in a select list is worked out once for each row of the result.
        let names = sql::list((0..values.len()).map(|it| format!("c{it}")));
        let values = values.join(", ");
        format!(
            "SELECT {names} FROM (SELECT {test}, {values} FROM {name} s) s (is_left, {names}) WHERE is_left"
        )
    }
}
