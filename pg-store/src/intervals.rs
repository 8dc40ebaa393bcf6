//! Which version holds when, as SQL that any session reads alike. It says what core's `Context::held` says.

use scd2_core::binding::Binding;
use scd2_core::data::time::{Axis, INFINITY, Time};
use scd2_core::spec::{Input, NullKeys};
use scd2_core::store::Names;
use scd2_core::{Code, Error, Result, SqlType};

use crate::session::{Attribute, Db, Relation, TypeFacts};
use crate::sql::{self, builtin, literal, quote};
use crate::times;

/// An expression of a time type.
pub struct Instant {
    pub sql: String,
    pub ty: SqlType,
}

pub struct Intervals<'a> {
    binding: &'a Binding,
    table: String,
    /// For the columns that say which version a row is.
    columns: Vec<Option<(&'a Attribute, TypeFacts)>>,
}

impl<'a> Intervals<'a> {
    pub fn new(db: &Db, binding: &'a Binding, target: &'a Relation, names: Names) -> Result<Self> {
        let mut columns = vec![None; binding.width];
        for column in binding.outline() {
            let own = binding.columns[column].name.as_str();
            let attribute = (names.in_target(binding, column))
                .and_then(|name| target.attribute(name))
                .ok_or_else(|| {
                    Error::new(
                        Code::UnknownColumn,
                        format!("the target has no column \"{own}\""),
                    )
                })?;
            columns[column] = Some((attribute, db.describe(attribute.ty)?));
        }
        Ok(Self {
            binding,
            table: target.name.sql(),
            columns,
        })
    }

    /// The same, of rows that this relation or function gives in the target's columns.
    pub fn of(&self, table: String) -> Self {
        Self {
            binding: self.binding,
            columns: self.columns.clone(),
            table,
        }
    }

    pub fn table(&self) -> &str {
        &self.table
    }

    /// One of [`Binding::outline`].
    pub fn stored(&self, column: usize) -> &(&'a Attribute, TypeFacts) {
        self.columns[column]
            .as_ref()
            .expect("a column of the outline")
    }

    pub fn column(&self, alias: &str, column: usize) -> String {
        let (attribute, facts) = self.stored(column);
        let name = format!("{alias}.{}", quote(&attribute.field.name));
        // Operators do not take every domain.
        match attribute.is_domain {
            true => format!("{name}::{}", facts.cast_name),
            false => name,
        }
    }

    pub fn operator(&self, column: usize, symbol: &str) -> String {
        let schema = self.stored(column).1.operators.as_deref();
        sql::operator(schema.unwrap_or("pg_catalog"), symbol)
    }

    /// The time in a column's type, through the spec's zone and never the session's.
    pub fn cast(&self, time: &Instant, column: usize) -> String {
        self.cast_to(time, &self.binding.columns[column].ty)
    }

    fn cast_to(&self, time: &Instant, ty: &SqlType) -> String {
        use SqlType::{Date, Timestamp, Timestamptz};
        let (zone, time, from) = (
            times::zone(self.binding.spec.zone_name()),
            &time.sql,
            &time.ty,
        );
        match (from, ty) {
            (Timestamptz(_), Date) => {
                format!("pg_catalog.timezone({zone}, {time})::pg_catalog.date")
            }
            (Timestamptz(_), Timestamp(_)) => format!("pg_catalog.timezone({zone}, {time})"),
            (Date | Timestamp(_), Timestamptz(_)) => {
                format!("pg_catalog.timezone({zone}, {time}::timestamp)")
            }
            (Timestamp(_), Date) => format!("{time}::pg_catalog.date"),
            _ => time.clone(),
        }
    }

    pub fn constant(&self, time: Time) -> Instant {
        let (binding, start) = (self.binding, self.binding.marks.valid_from);
        let ty = binding.columns[start].ty.clone();
        let name = if ty.is_integer() {
            "bigint"
        } else {
            &self.stored(start).1.cast_name
        };
        let text = binding.axis.sql_text(time, &binding.zone);
        Instant {
            sql: format!("{}::{name}", literal(&text)),
            ty,
        }
    }

    /// That the key of the row `alias` is these values.
    pub fn has_key(&self, alias: &str, values: impl Fn(usize) -> String) -> String {
        let equals = |(part, &column): (usize, &usize)| {
            let (ours, theirs) = (self.column(alias, column), values(part));
            let equals = format!("{ours} {} {theirs}", self.operator(column, "="));
            match self.binding.spec.null_keys {
                NullKeys::Error => equals,
                NullKeys::Allow => format!(
                    "({equals} OR {} AND {})",
                    sql::is_null(&ours),
                    sql::is_null(&theirs)
                ),
            }
        };
        sql::join(self.binding.key.iter().enumerate().map(equals), " AND ")
    }

    /// That a row is no unknown member.
    pub fn is_version(&self, alias: &str) -> String {
        (self.binding.sequence_column()).map_or("true".to_owned(), |id| {
            format!(
                "({} {} 0) IS NOT FALSE",
                self.column(alias, id),
                builtin(">")
            )
        })
    }

    fn is_set(&self, alias: &str, flag: usize) -> String {
        let yes = literal(self.binding.flag_values(flag).yes);
        format!(
            "({} {} {yes})",
            self.column(alias, flag),
            self.operator(flag, "=")
        )
    }

    pub fn is_real(&self, alias: &str) -> Vec<String> {
        let is_alive = |flag| format!("{} IS NOT TRUE", self.is_set(alias, flag));
        let tombstone = self.binding.marks.is_deleted.map(is_alive);
        [self.is_version(alias)]
            .into_iter()
            .chain(tombstone)
            .collect()
    }

    /// That the key has no version whose start compares so with this row's, and meets the condition on `other`.
    fn has_no_other(&self, alias: &str, symbol: &str, condition: &str) -> String {
        format!(
            "NOT EXISTS (SELECT {} AND {condition})",
            self.others(alias, symbol)
        )
    }

    /// The `FROM` and `WHERE` for the key's versions, as `other`, whose start compares so with this row's.
    fn others(&self, alias: &str, symbol: &str) -> String {
        let (key, start) = (&self.binding.key, self.binding.marks.valid_from);
        format!(
            "FROM {} other WHERE {} AND {} AND {} {} {}",
            self.table,
            self.has_key("other", |part| self.column(alias, key[part])),
            self.is_version("other"),
            self.column("other", start),
            builtin(symbol),
            self.column(alias, start),
        )
    }

    /// The alternatives by which a stored end is an open one.
    fn is_open(&self, alias: &str, column: usize, with_infinity: bool) -> Vec<String> {
        let (binding, end) = (self.binding, self.column(alias, column));
        let has_infinity = with_infinity && binding.columns[column].ty.is_calendar();
        let is_high = (binding.open_from < INFINITY || has_infinity).then(|| {
            let high = self.cast(&self.constant(binding.open_from), column);
            format!("{end} {} {high}", builtin(">="))
        });
        [format!("{end} IS NULL")]
            .into_iter()
            .chain(is_high)
            .collect()
    }

    /// That a row is its key's open version, and no tombstone.
    pub fn is_live(&self, alias: &str) -> String {
        let (marks, mut all) = (&self.binding.marks, self.is_real(alias));
        let says_so = self.binding.spec.input == Input::Versions || marks.valid_to.is_none();
        all.push(
            match (marks.is_current.filter(|_| says_so), marks.valid_to) {
                (Some(flag), _) => self.is_set(alias, flag),
                (None, Some(end)) => format!("({})", self.is_open(alias, end, true).join(" OR ")),
                (None, None) => self.has_no_other(alias, ">", "true"),
            },
        );
        all.join(" AND ")
    }

    pub fn has_begun(&self, alias: &str, time: &Instant) -> String {
        let start = self.binding.marks.valid_from;
        let (start, time) = (self.column(alias, start), self.cast(time, start));
        format!("{start} {} {time}", builtin("<="))
    }

    /// That a row is the version, other than a tombstone, that holds at this time.
    pub fn holds(&self, alias: &str, time: &Instant) -> String {
        let (binding, marks) = (self.binding, &self.binding.marks);
        let has_begun = |alias| self.has_begun(alias, time);
        let (mut all, is_inclusive) = (vec![has_begun(alias)], binding.spec.layout.inclusive_end);
        all.extend(marks.valid_to.map(|column| {
            let (end, mut time) = (self.column(alias, column), self.cast(time, column));
            let own_axis = Axis::of(&binding.columns[column].ty);
            // A time may fall between an inclusive end and the next start.
            let is_coarse =
                is_inclusive && (binding.axis.step > 1 || own_axis != Some(binding.axis));
            if is_coarse {
                time = format!("({time} {} {})", builtin("-"), self.step());
            }
            let symbol = builtin(if is_inclusive && !is_coarse {
                "<="
            } else {
                "<"
            });
            format!(
                "({time} {symbol} {end} OR {})",
                self.is_open(alias, column, false).join(" OR ")
            )
        }));
        // A prepared version's inclusive end may fall on the next one's start.
        if marks.valid_to.is_none() || (is_inclusive && binding.spec.input == Input::Versions) {
            all.push(self.has_no_other(alias, ">", &has_begun("other")));
        }
        [all, self.is_real(alias)].concat().join(" AND ")
    }

    /// How far an inclusive end lies before the real one.
    fn step(&self) -> String {
        match &self.binding.columns[self.binding.marks.valid_from].ty {
            ty if ty.is_integer() => "1".to_owned(),
            SqlType::Date => "'1 day'::interval".to_owned(),
            _ => format!("'{} microseconds'::interval", self.binding.axis.step),
        }
    }

    /// A version's start and its real end, in a type as fine as its own. An open one ends at [`times::end_of_time`].
    pub fn bounds(&self, alias: &str, ty: &SqlType) -> [String; 2] {
        let (binding, start) = (self.binding, self.binding.marks.valid_from);
        let (own, is_inclusive) = (
            &binding.columns[start].ty,
            binding.spec.layout.inclusive_end,
        );
        let widened = |sql: String| {
            format!(
                "({})::{ty}",
                self.cast_to(
                    &Instant {
                        sql,
                        ty: own.clone()
                    },
                    ty
                )
            )
        };
        let stored = binding.marks.valid_to.map(|column| {
            let (sql, ty) = (
                self.column(alias, column),
                binding.columns[column].ty.clone(),
            );
            let mut end = self.cast(&Instant { sql, ty }, start);
            if is_inclusive {
                end = format!("({end} {} {})", builtin("+"), self.step());
            }
            match &self.is_open(alias, column, false)[..] {
                [_is_null] => widened(end),
                ways => format!(
                    "CASE WHEN {} THEN NULL ELSE {} END",
                    ways.join(" OR "),
                    widened(end)
                ),
            }
        });
        // A prepared version's inclusive end may fall on the next one's start.
        let next = (stored.is_none() || (is_inclusive && binding.spec.input == Input::Versions))
            .then(|| {
                let theirs = self.column("other", start);
                widened(format!(
                    "(SELECT pg_catalog.min({theirs}) {})",
                    self.others(alias, ">")
                ))
            });
        let ends = stored
            .into_iter()
            .chain(next)
            .chain([times::end_of_time(ty)]);
        [
            widened(self.column(alias, start)),
            format!("LEAST({})", sql::list(ends)),
        ]
    }

    /// That a row is its key's first version, and starts after this time.
    pub fn comes_first_after(&self, alias: &str, time: &Instant) -> String {
        let start = self.binding.marks.valid_from;
        let is_later = format!(
            "{} {} {}",
            self.column(alias, start),
            builtin(">"),
            self.cast(time, start)
        );
        let is_first = self.has_no_other(alias, "<", "true");
        [vec![is_later, is_first], self.is_real(alias)]
            .concat()
            .join(" AND ")
    }
}
