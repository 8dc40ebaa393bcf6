//! The workload's variations: other keys, widths, orders and targets.

use crate::support::Session;

/// The workload's compared columns.
pub const ATTRIBUTES: &str = "first_name, last_name, email, phone, street, city, country, \
                              segment, credit_limit, birth_date, active";

/// One load of a run.
pub struct Night<'a> {
    pub title: &'static str,
    /// The table that it loads.
    pub table: &'static str,
    pub date: &'a str,
}

pub const NIGHTS: [Night; 4] = [
    Night {
        title: "First load",
        table: "src0",
        date: "2024-01-01",
    },
    Night {
        title: "No change",
        table: "src0",
        date: "2024-01-02",
    },
    Night {
        title: "1% changed",
        table: "src1",
        date: "2024-01-03",
    },
    Night {
        title: "10% changed",
        table: "src10",
        date: "2024-01-04",
    },
];

#[derive(Default)]
pub struct Shape {
    pub name: &'static str,
    pub title: &'static str,
    /// Each key column and its expression, when the key is not the plain `id`.
    key: &'static [(&'static str, &'static str)],
    pub extra_columns: usize,
    shuffled: bool,
    /// Closed versions that each key is given after the first load.
    pub closed_versions: u64,
    /// The target has dbt's columns, and so no stored hash.
    pub dbt_layout: bool,
    /// After the first load and its replay, the source holds only the changed rows.
    pub feed: bool,
    pub stock_settings: bool,
}

impl Shape {
    /// `workload.sql` as it is.
    pub fn plain() -> Shape {
        Shape::named("plain", "bigint key")
    }

    fn named(name: &'static str, title: &'static str) -> Shape {
        Shape {
            name,
            title,
            ..Shape::default()
        }
    }

    pub fn variants() -> Vec<Shape> {
        vec![
            Shape {
                key: &[("id", "'customer-' || id")],
                ..Shape::named("text", "Text key")
            },
            Shape {
                key: &[("id", "md5(id::text)::uuid")],
                ..Shape::named("uuid", "uuid key")
            },
            Shape {
                key: &[("region", "'R' || id % 50"), ("id", "id / 50")],
                ..Shape::named("composite", "Composite key")
            },
            Shape {
                shuffled: true,
                ..Shape::named("shuffled", "Shuffled source")
            },
            Shape {
                extra_columns: 87,
                ..Shape::named("wide", "100 columns")
            },
            Shape {
                closed_versions: 10,
                ..Shape::named("deep", "Ten closed versions per key")
            },
            Shape {
                dbt_layout: true,
                ..Shape::named("hashless", "dbt's layout, no stored hash")
            },
            Shape {
                feed: true,
                ..Shape::named("feed", "Change feed")
            },
            Shape {
                stock_settings: true,
                ..Shape::named("stock", "Stock Postgres settings")
            },
        ]
    }

    fn key(&self) -> &'static [(&'static str, &'static str)] {
        if self.key.is_empty() {
            &[("id", "id")]
        } else {
            self.key
        }
    }

    /// The key's columns, separated by commas.
    pub fn key_columns(&self) -> String {
        let names: Vec<_> = self.key().iter().map(|(name, _)| *name).collect();
        names.join(", ")
    }

    /// The compared columns, separated by commas.
    pub fn tracked_columns(&self) -> String {
        let extra: String = (0..self.extra_columns)
            .map(|n| format!(", extra_{n}"))
            .collect();
        format!("{ATTRIBUTES}{extra}")
    }

    fn has_own_sources(&self) -> bool {
        !self.key.is_empty() || self.extra_columns > 0 || self.shuffled || self.feed
    }

    pub fn source(&self, night: &Night) -> String {
        let schema = if self.has_own_sources() {
            "shaped"
        } else {
            "public"
        };
        format!("{schema}.{}", night.table)
    }

    pub fn create_sources(&self, session: &mut Session) {
        if !self.has_own_sources() {
            return;
        }
        crate::stage::reset(session, "shaped");
        let key: String = self
            .key()
            .iter()
            .map(|(name, value)| format!("{value} AS {name}, "))
            .collect();
        let extra: String = (0..self.extra_columns)
            .map(|n| match n % 3 {
                0 => format!(", (id * {n} % 1009)::integer AS extra_{n}"),
                1 => format!(", 'value ' || id * {n} % 1013 AS extra_{n}"),
                _ => format!(", birth_date + {n} AS extra_{n}"),
            })
            .collect();
        for table in ["src0", "src1", "src10"] {
            let mut select = format!("SELECT {key}{ATTRIBUTES}{extra}, updated_at FROM {table}");
            if self.feed {
                select += &format!(" WHERE updated_at = (SELECT max(updated_at) FROM {table})");
            }
            if self.shuffled {
                select += &format!(" ORDER BY md5('{table}' || id)");
            }
            session.run(&format!("CREATE TABLE shaped.{table} AS {select}"));
            session.run(&format!("VACUUM ANALYZE shaped.{table}"));
        }
    }

    /// The spec that scd2 loads this shape with. Everything else is at its default.
    pub fn spec(&self) -> String {
        let mut spec = format!("key: [{}]\n", self.key_columns());
        spec += if self.feed {
            "input: changes\ntime: updated_at\n"
        } else {
            "untracked: updated_at\nmissing: close\n"
        };
        if self.dbt_layout {
            spec += "layout: {version_id: {column: dbt_scd_id, strategy: md5}, time_type: timestamp, \
                     valid_from: dbt_valid_from, valid_to: dbt_valid_to, source_time: dbt_updated_at, \
                     is_current: false, row_hash: false}\n";
        }
        spec
    }
}
