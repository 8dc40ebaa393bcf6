//! A relation on another server, read over a connection of its own.

use std::borrow::Cow;
use std::sync::Arc;

use scd2_core::data::page::{Heading, Layout, Page, Reader, Unit, Wanted};
use scd2_core::data::time::Zone;
use scd2_core::data::writers::Writers;
use scd2_core::store::Limits;
use scd2_core::{Code, Error, Result};
use scd2_pg_store::session::{Attribute, Relation, Session};
use scd2_pg_store::sql::{self, quote};

use crate::executor::Executor;
use crate::observer::Observer;
use crate::pq::{self, Connection, Purpose, Statement};
use crate::server::{Restart, Server};
use crate::value::{BinaryType, utf8};

struct Column {
    type_name: String,
    expression: String,
    binary: Option<BinaryType>,
}

pub struct ForeignRelation {
    connection: Connection,
    observer: Arc<dyn Observer>,
    relation: String,
    layout: Layout,
    columns: Vec<Column>,
    primary_key: Vec<String>,
    has_sent_query: bool,
}

/// What is learnt of the relation before any row is read.
struct Description {
    relation: Relation,
    columns: Vec<Column>,
    writers: Writers,
    primary_key: Vec<String>,
}

const PRIMARY_KEY: &str = "
    SELECT attname FROM pg_constraint, unnest(conkey) WITH ORDINALITY part (number, place), pg_attribute
    WHERE conrelid = $1::oid AND contype = 'p' AND (attrelid, attnum) = (conrelid, number) ORDER BY place";

impl Column {
    /// A value as its own type reads it.
    fn text<'w>(&self, wire: &'w [u8]) -> Cow<'w, str> {
        match self.binary {
            Some(BinaryType::Text) | None => utf8(wire),
            Some(binary) => binary.text(wire, &Zone::UTC).into(),
        }
    }
}

/// Also pins the settings that the columns' text follows, for the rest of the transaction.
fn describe(server: &Server, name: &str) -> Result<Description> {
    let absent = || {
        Error::new(
            Code::UnknownRelation,
            format!("source {name} does not exist"),
        )
    };
    let listing = server.resolve(name)?.ok_or_else(absent)?;
    let relation = server.open(listing.oid)?.ok_or_else(absent)?;
    let (mut columns, mut pins) = (Vec::new(), Vec::new());
    for attribute in &relation.attributes {
        let ty = server.types.describe(attribute.ty)?;
        pins.extend(ty.pins());
        columns.push(Column {
            type_name: ty.sql.to_string(),
            expression: ty.wire_expression(&quote(&attribute.field.name)),
            binary: ty.format.binary(),
        });
    }
    let writers = scd2_pg_store::writers(server)?;
    let primary_key = server.query(PRIMARY_KEY, &[Some(&relation.oid.to_string())])?;
    server.executor.texts(&pins, "SELECT", &[])?;
    Ok(Description {
        relation,
        columns,
        writers,
        primary_key: primary_key.into_iter().flatten().flatten().collect(),
    })
}

fn at_source(error: Error) -> Error {
    error.about("the source's server")
}

impl ForeignRelation {
    /// Finds and locks the relation, in a read-only transaction that ends with this value.
    pub fn open(target: &str, name: &str, observer: Arc<dyn Observer>) -> Result<Self> {
        let connection = pq::connect(target, Purpose::Calls, || None).map_err(at_source)?;
        let (connection, described) = Executor::lend(connection, &observer, |executor| {
            let server = Server::enter(
                executor.clone(),
                "BEGIN READ ONLY",
                Restart::Forbidden,
                Limits::LEAST,
            )?;
            describe(&server, name)
        });
        let Description {
            relation,
            columns,
            writers,
            primary_key,
        } = described.map_err(at_source)?;
        let heading = |it: &Attribute| Heading {
            name: it.field.name.clone(),
            ty: None,
        };
        let headings = relation.attributes.iter().map(heading).collect();
        Ok(Self {
            connection: connection.ok_or_else(|| at_source(pq::closed()))?,
            observer,
            relation: relation.name.sql(),
            layout: Layout {
                writers: Some(writers),
                ..Layout::new(&relation.name.name, headings, Unit::Row)
            },
            columns,
            primary_key,
            has_sent_query: false,
        })
    }

    /// Empty if it has none.
    pub fn primary_key(&self) -> &[String] {
        &self.primary_key
    }

    /// Each column, with the name of its type.
    pub fn types(&self) -> Vec<(String, String)> {
        let names = self.layout.headings.iter().map(|it| it.name.clone());
        names
            .zip(self.columns.iter().map(|it| it.type_name.clone()))
            .collect()
    }

    fn fill(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        if !std::mem::replace(&mut self.has_sent_query, true) {
            let list = sql::list(
                wanted
                    .iter()
                    .map(|it| self.columns[it.0].expression.clone()),
            );
            self.connection.send(&[Statement::Streamed(
                &format!("SELECT {list} FROM {}", self.relation),
                &[],
            )])?;
        }
        while !page.is_full()
            && let Some(chunk) = self
                .connection
                .receive(&|| self.observer.is_interrupted())?
        {
            chunk.error().map_or(Ok(()), Err)?;
            for row in 0..chunk.rows() {
                // A relation's rows have no lines, wherever it is.
                page.start_row(0);
                for (place, (column, _)) in wanted.iter().enumerate() {
                    let text = |wire| self.columns[*column].text(wire);
                    page.push(chunk.get(row, place).map(text).as_deref());
                }
            }
        }
        Ok(())
    }
}

impl Reader for ForeignRelation {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn read(&mut self, wanted: &[Wanted], page: &mut Page) -> Result<()> {
        self.fill(wanted, page).map_err(at_source)
    }
}
