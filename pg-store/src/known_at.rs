//! The target as it stood at a clock, as plain SQL. It says what core's `Rewind` says.
//!
//! Take the target's rows, and the whole rows in later revisions. Such a row was there at the clock unless a batch
//! in between left a row in its place. If a batch in between only ended it, the first of those has its old end.

use scd2_core::Result;
use scd2_core::binding::Binding;
use scd2_core::revisions::{Action, BatchNumber};
use scd2_core::store::Names;

use crate::companion::{ACTION, BATCH, FINISHED_AT, START};
use crate::intervals::Intervals;
use crate::session::{Attribute, Db, Relation};
use crate::sql::{self, builtin, literal, quote};

const GENERATED: &str = "
    SELECT attname, pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
    WHERE adrelid = $1::oid AND attgenerated <> ''";

pub struct KnownAt<'a> {
    pub db: &'a Db,
    pub binding: &'a Binding,
    pub target: &'a Relation,
    pub revisions: &'a Relation,
    pub intervals: &'a Intervals<'a>,
    pub names: Names,
}

impl KnownAt<'_> {
    /// A query for the clock `$1`. A filter on the key reaches the indexes of both tables.
    pub fn query(&self) -> Result<String> {
        let (target, last_batch, is_below) =
            (self.target.name.sql(), self.last_batch(), builtin("<"));
        let stored = self.target.attributes.iter().enumerate();
        let stored = Vec::from_iter(stored.filter(|(_, it)| !it.field.generated));
        let (mut now, mut revised, mut then) = (Vec::new(), Vec::new(), Vec::new());
        for &(column, attribute) in &stored {
            let name = quote(&attribute.field.name);
            now.push(format!("{} AS {name}", self.as_stored(attribute)?));
            revised.push(format!("{} AS {name}", self.as_revised(column, attribute)?));
            then.push(match column {
                _ if self.binding.address().contains(&column) => format!("b.{name}"),
                _ if Some(column) == self.binding.marks.valid_to => {
                    format!("CASE WHEN e.{BATCH} IS NULL THEN b.{name} ELSE e.{name} END AS {name}")
                }
                _ => format!("COALESCE(e.{name}, b.{name}) AS {name}"),
            });
        }
        let (now, revised, then) = (sql::list(now), sql::list(revised), sql::list(then));
        // That a revision is later than the clock, and of some kind.
        let is_later = |it: &str, is_wanted: fn(Action) -> bool| {
            let actions = Action::ALL.into_iter().filter(|&it| is_wanted(it));
            let (actions, equals) = (
                sql::list(actions.map(|it| (it as i32).to_string())),
                builtin("="),
            );
            format!(
                "{last_batch} {is_below} {it}.{BATCH} AND {it}.{ACTION} {equals} ANY ('{{{actions}}}'::smallint[])"
            )
        };
        let revisions = format!(
            "SELECT {revised}, r.{BATCH}, r.{ACTION}, r.{START} FROM {} r",
            self.revisions.name.sql()
        );
        let ends = format!("{revisions} WHERE {}", is_later("r", Action::holds_end));
        let left = format!("{revisions} WHERE {}", is_later("r", Action::leaves_row));
        let start = quote(
            &self
                .intervals
                .stored(self.binding.marks.valid_from)
                .0
                .field
                .name,
        );
        // A present row is like one that the last batch of all removes. Neither half of the union has a
        // condition of its own, which would keep a join's key from reaching its index.
        let present = format!(
            "SELECT {now}, {} AS {BATCH}, {}::smallint AS {ACTION}, {} AS {START} FROM {target} t",
            BatchNumber::MAX,
            Action::Removed as i32,
            self.as_stored(self.intervals.stored(self.binding.marks.valid_from).0)?
        );
        Ok(format!(
            "SELECT {} FROM (SELECT {then} \
             FROM ({present} UNION ALL {revisions}) b \
             LEFT JOIN ({ends}) e ON {} AND e.{BATCH} {is_below} b.{BATCH} \
             WHERE {last_batch} IS NOT NULL AND {} \
             AND NOT EXISTS (SELECT FROM ({left}) l WHERE {} AND l.{BATCH} {is_below} b.{BATCH}) \
             AND NOT EXISTS (SELECT FROM ({ends}) f WHERE {} AND f.{BATCH} {is_below} e.{BATCH})) t",
            self.select_list()?,
            self.is_in_place("e", &start),
            is_later("b", Action::holds_whole_row),
            self.is_in_place("l", START),
            self.is_in_place("f", &start),
        ))
    }

    /// The batch of the last call that had finished by the clock.
    fn last_batch(&self) -> String {
        let (revisions, is_at_most) = (self.revisions.name.sql(), builtin("<="));
        let refusal = literal(&format!(
            "the revisions of {} do not reach back to ",
            self.db.display(&self.target.name)
        ));
        // Plain SQL cannot raise an error, but a cast that fails shows its text.
        format!(
            "(SELECT COALESCE((SELECT c.{BATCH} FROM {revisions} c WHERE c.{FINISHED_AT} {is_at_most} $1 \
             ORDER BY c.{FINISHED_AT} DESC, c.{BATCH} DESC LIMIT 1), \
             pg_catalog.concat({refusal}, $1, '; see keep_revisions')::integer))"
        )
    }

    /// A column of the target `t`, in the type that the revisions have.
    fn as_stored(&self, attribute: &Attribute) -> Result<String> {
        let name = quote(&attribute.field.name);
        Ok(match attribute.is_domain {
            true => format!("t.{name}::{}", self.db.describe(attribute.ty)?.cast_name),
            false => format!("t.{name}"),
        })
    }

    /// The same column of the revision `r`. The target may have been altered by hand since the last load.
    fn as_revised(&self, column: usize, attribute: &Attribute) -> Result<String> {
        let name =
            (column < self.binding.width).then(|| self.names.in_companions(self.binding, column));
        let cast = || self.db.describe(attribute.ty).map(|it| it.cast_name);
        Ok(
            match name.flatten().and_then(|it| self.revisions.attribute(it)) {
                Some(it) if it.ty == attribute.ty => format!("r.{}", quote(&it.field.name)),
                Some(it) => format!("r.{}::{}", quote(&it.field.name), cast()?),
                None => format!("NULL::{}", cast()?),
            },
        )
    }

    /// That a revision has the key of the row `b`, and its start in this column.
    fn is_in_place(&self, revision: &str, start: &str) -> String {
        let (binding, intervals) = (self.binding, self.intervals);
        let (marks, equals) = (&binding.marks, builtin("="));
        let has_key = intervals.has_key(revision, |part| intervals.column("b", binding.key[part]));
        // Only a damaged row has no start. Unlike IS NOT DISTINCT FROM, this can be hashed.
        let never = match binding.columns[marks.valid_from].ty.is_integer() {
            true => i64::MAX.to_string(),
            false => "'infinity'".to_owned(),
        };
        let ours = intervals.column("b", marks.valid_from);
        let has_start =
            format!("COALESCE({revision}.{start}, {never}) {equals} COALESCE({ours}, {never})");
        // Sightings, which have a record source too, have no readers.
        format!("{has_key} AND {has_start}")
    }

    /// The target's columns from `t`, with the generated ones worked out again.
    fn select_list(&self) -> Result<String> {
        let has_generated = self.target.attributes.iter().any(|it| it.field.generated);
        let generated = match has_generated {
            true => self
                .db
                .query(GENERATED, &[Some(&self.target.oid.to_string())])?,
            false => Vec::new(),
        };
        let column = |attribute: &Attribute| {
            let name = &attribute.field.name;
            let expression = generated.iter().find(|row| row[0].as_ref() == Some(name));
            expression
                .and_then(|row| row[1].clone())
                .unwrap_or(format!("t.{}", quote(name)))
        };
        Ok(sql::list(self.target.attributes.iter().map(column)))
    }
}
