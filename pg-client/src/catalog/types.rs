//! Types and collations.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use scd2_core::{Error, Result, SqlType};
use scd2_pg_store::session::{self, Oid, TypeFacts, TypeId};
use scd2_pg_store::sql;
use serde::Deserialize;

use crate::executor::Executor;
use crate::executor::settings::{self, CATALOG, PinnedSetting};
use crate::pq::{ColumnType, Statement};
use crate::value::{BinaryType, WireFormat};

const DEFAULT_COLLATION: Oid = 100;
const INTERVAL: Oid = 1186;
const VECTORS: [Oid; 2] = [22, 30];
const GEOMETRIC: [Oid; 7] = [600, 601, 602, 603, 604, 628, 718];
/// `regclass` and its kin, which print a name as `search_path` shows it.
const OBJECT_NAMES: [Oid; 11] = [
    24, 2202, 2203, 2204, 2205, 2206, 3734, 3769, 4089, 4096, 4191,
];
const FIRST_USER_OID: Oid = 10_000;

/// The first words of the type names that are SQL's own, and so take no schema.
const SQL_WORDS: [&str; 12] = [
    "bigint",
    "bit",
    "boolean",
    "character",
    "double",
    "integer",
    "interval",
    "numeric",
    "real",
    "smallint",
    "time",
    "timestamp",
];

/// A row of `types.sql`.
#[derive(Deserialize)]
struct Entry {
    oid: Oid,
    class: char,
    /// A domain's base, an array's element, a range's bound or a composite's fields.
    parts: Vec<Oid>,
    typmod: i32,
    array: Oid,
    collation: Oid,
    delimiter: char,
    is_system: bool,
    is_string: bool,
    /// Unless that takes no typmod.
    input: Option<String>,
    labels: Vec<String>,
    casts: Vec<Cast>,
    operators: Option<String>,
}

#[derive(Deserialize)]
struct Cast {
    to: Oid,
    /// Whether an assignment makes it unasked.
    on_assignment: bool,
}

impl Entry {
    fn element(&self) -> Option<Oid> {
        self.parts.first().copied().filter(|_| self.class == 'b')
    }
}

#[derive(Clone, Copy)]
pub struct ArrayType {
    pub oid: Oid,
    /// The byte between its items.
    pub delimiter: u8,
}

#[derive(Clone)]
pub struct Collation {
    pub name: String,
    /// Whether only equal bytes are equal under it.
    pub is_deterministic: bool,
}

/// The function that reads a type's text.
struct InputFunction {
    name: Option<String>,
    /// Its second argument.
    type_argument: Oid,
}

/// All that a codec needs to know of a type.
pub struct Type {
    pub facts: TypeFacts,
    pub sql: SqlType,
    pub format: WireFormat,
    pub array: Option<ArrayType>,
    pub labels: Vec<String>,
    pub collation: Option<Collation>,
    input: InputFunction,
}

impl Type {
    /// The settings that its text follows.
    pub fn pins(&self) -> Vec<PinnedSetting> {
        let pins = |leaf: &WireFormat| match *leaf {
            WireFormat::Binary(binary) if binary.is_calendar() => vec![settings::ISO_OUTPUT],
            WireFormat::Binary(BinaryType::Float4 | BinaryType::Float8) => {
                vec![settings::EXACT_FLOATS]
            }
            WireFormat::Binary(BinaryType::Bytea) => vec![settings::HEX_BYTES],
            WireFormat::Binary(BinaryType::Money) => vec![settings::PLAIN_MONEY],
            WireFormat::Printed(INTERVAL) => vec![settings::PLAIN_INTERVALS],
            WireFormat::Printed(oid) if OBJECT_NAMES.contains(&oid) => {
                vec![settings::CATALOG_PATH, settings::BARE_NAMES]
            }
            WireFormat::Printed(oid) if GEOMETRIC.contains(&oid) || oid >= FIRST_USER_OID => {
                vec![settings::EXACT_FLOATS]
            }
            _ => Vec::new(),
        };
        let leaves = self
            .format
            .leaves()
            .into_iter()
            .filter(|_| self.format.binary().is_none());
        leaves.flat_map(pins).collect()
    }

    /// An expression for a value of this type as it travels.
    pub fn wire_expression(&self, value: &str) -> String {
        match self.format {
            WireFormat::Binary(_) => value.to_owned(),
            _ => unless_null(value, &printed(value)),
        }
    }

    /// Like [`Type::wire_expression`], for a value of another type, cast as an assignment would.
    pub fn assigned(&self, value: &str) -> String {
        let TypeFacts {
            id,
            cast_name,
            declaration,
            ..
        } = &self.facts;
        let InputFunction {
            name,
            type_argument,
        } = &self.input;
        let declared = format!(
            "{value}::{}",
            declaration.split(" COLLATE ").next().unwrap_or(cast_name)
        );
        match (&self.format, name) {
            (WireFormat::Binary(_), _) => declared,
            _ if id.typmod < 0 => self.wire_expression(&format!("{value}::{cast_name}")),
            (_, None) => self.wire_expression(&declared),
            // A cast would cut a value to its length, where the input function refuses it.
            (_, Some(name)) => {
                let text = printed(&format!("{value}::{cast_name}"));
                unless_null(
                    value,
                    &printed(&format!(
                        "{name}(pg_catalog.textout({text}), '{type_argument}', {})",
                        id.typmod
                    )),
                )
            }
        }
    }
}

fn printed(value: &str) -> String {
    format!("pg_catalog.format('%s', {value})")
}

fn unless_null(value: &str, result: &str) -> String {
    format!(
        "CASE WHEN {} THEN NULL ELSE {result} END",
        sql::is_null(value)
    )
}

fn dropped() -> Error {
    session::dropped("a type")
}

fn array_literal<T: ToString>(items: impl Iterator<Item = T>) -> String {
    format!("{{{}}}", sql::list(items.map(|it| it.to_string())))
}

pub struct Types {
    executor: Rc<Executor>,
    entries: RefCell<HashMap<Oid, Rc<Entry>>>,
    names: RefCell<HashMap<ColumnType, String>>,
    collations: RefCell<HashMap<Oid, Collation>>,
}

impl Types {
    pub fn new(executor: Rc<Executor>) -> Self {
        let default = Collation {
            name: sql::qualified("pg_catalog", "default"),
            is_deterministic: true,
        };
        Self {
            executor,
            entries: RefCell::default(),
            names: RefCell::default(),
            collations: HashMap::from([(DEFAULT_COLLATION, default)]).into(),
        }
    }

    /// Reads all that will be asked of these types and typmods, in two round trips at most.
    pub fn learn(&self, types: &[ColumnType]) -> Result<()> {
        self.learn_entries(types)?;
        self.learn_names(types)
    }

    fn learn_entries(&self, types: &[ColumnType]) -> Result<()> {
        let mut new = Vec::from_iter(types.iter().map(|it| it.oid));
        new.retain(|oid| !self.entries.borrow().contains_key(oid));
        if new.is_empty() {
            return Ok(());
        }
        let oids = array_literal(new.iter());
        let rows = self
            .executor
            .texts(CATALOG, include_str!("types.sql"), &[Some(&oids)])?;
        for json in rows.into_iter().flatten().flatten() {
            let entry: Entry = serde_json::from_str(&json).map_err(|_| dropped())?;
            self.entries.borrow_mut().insert(entry.oid, entry.into());
        }
        Ok(())
    }

    /// Of each type, and of its base with and without the typmod.
    fn learn_names(&self, types: &[ColumnType]) -> Result<()> {
        let mut unnamed = Vec::new();
        for &declared in types {
            let base = self.base(declared)?;
            unnamed.extend([declared, base, ColumnType::unmodified(base.oid)]);
        }
        unnamed.retain(|it| !self.names.borrow().contains_key(it));
        if unnamed.is_empty() {
            return Ok(());
        }
        let params = [
            array_literal(unnamed.iter().map(|it| it.oid)),
            array_literal(unnamed.iter().map(|it| it.typmod)),
        ];
        let query = "SELECT format_type(unnest($1::oid[]), unnest($2::int[]))";
        let names = self
            .executor
            .texts(CATALOG, query, &[Some(&params[0]), Some(&params[1])])?;
        for (ty, name) in unnamed
            .into_iter()
            .zip(names.into_iter().flatten().flatten())
        {
            let is_sql_word = name
                .split([' ', '(', '['])
                .next()
                .is_some_and(|it| SQL_WORDS.contains(&it));
            let schema = if self.entry(ty.oid)?.is_system && !is_sql_word {
                "pg_catalog."
            } else {
                ""
            };
            self.names
                .borrow_mut()
                .insert(ty, format!("{schema}{name}"));
        }
        Ok(())
    }

    fn entry(&self, oid: Oid) -> Result<Rc<Entry>> {
        self.entries.borrow().get(&oid).cloned().ok_or_else(dropped)
    }

    /// Without its domains.
    pub fn base(&self, ty: ColumnType) -> Result<ColumnType> {
        let entry = self.entry(ty.oid)?;
        if entry.class == 'd' {
            self.base(ColumnType {
                oid: entry.parts[0],
                typmod: entry.typmod,
            })
        } else {
            Ok(ty)
        }
    }

    fn name(&self, ty: ColumnType) -> Result<String> {
        self.learn(&[ty])?;
        self.names.borrow().get(&ty).cloned().ok_or_else(dropped)
    }

    pub fn sql_type(&self, ty: ColumnType) -> Result<SqlType> {
        let name = self.name(self.base(ty)?)?;
        Ok(SqlType::parse(
            name.strip_prefix("pg_catalog.").unwrap_or(&name),
        ))
    }

    fn collation(&self, oid: Oid) -> Result<Collation> {
        if !self.collations.borrow().contains_key(&oid) {
            let query = "SELECT nspname, collname, collisdeterministic FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace WHERE c.oid = $1::oid";
            if let [Some(schema), Some(name), Some(is_deterministic)] = &self
                .executor
                .texts(CATALOG, query, &[Some(&oid.to_string())])?
                .concat()[..]
            {
                let collation = Collation {
                    name: sql::qualified(schema, name),
                    is_deterministic: is_deterministic == "t",
                };
                self.collations.borrow_mut().insert(oid, collation);
            }
        }
        self.collations
            .borrow()
            .get(&oid)
            .cloned()
            .ok_or_else(dropped)
    }

    pub fn declaration(&self, ty: ColumnType, collation: Oid) -> Result<String> {
        let name = self.name(ty)?;
        if collation == 0 || collation == self.entry(ty.oid)?.collation {
            return Ok(name);
        }
        Ok(format!(
            "{name} COLLATE {}",
            self.collation(collation)?.name
        ))
    }

    /// The labels of every enum in a type, in order.
    pub fn labels(&self, oid: Oid) -> Result<Vec<String>> {
        let entry = self.entry(oid)?;
        let inner: Vec<_> = entry
            .parts
            .iter()
            .map(|&it| self.labels(it))
            .collect::<Result<_>>()?;
        Ok([entry.labels.clone(), inner.concat()].concat())
    }

    fn operators(&self, oid: Oid) -> Result<Option<String>> {
        let entry = self.entry(oid)?;
        let inner: Vec<_> = entry
            .parts
            .iter()
            .map(|&it| self.operators(it))
            .collect::<Result<_>>()?;
        let is_generic =
            (entry.class != 'b' || !inner.is_empty()) && inner.iter().all(Option::is_some);
        Ok(entry
            .operators
            .clone()
            .or(is_generic.then(|| "pg_catalog".to_owned())))
    }

    fn format(&self, oid: Oid) -> Result<WireFormat> {
        let entry = self.entry(oid)?;
        let inner = || self.format(entry.parts[0]).map(Box::new);
        Ok(match (entry.class, entry.element()) {
            ('d', _) => *inner()?,
            ('e', _) => WireFormat::Binary(BinaryType::Label),
            ('r', _) => WireFormat::Range(inner()?),
            ('m', _) => WireFormat::Multirange(inner()?),
            ('c', _) => WireFormat::Composite(
                entry
                    .parts
                    .iter()
                    .map(|&it| self.format(it))
                    .collect::<Result<_>>()?,
            ),
            (_, Some(_)) if VECTORS.contains(&oid) => WireFormat::Vector(inner()?),
            (_, Some(element)) => WireFormat::Array(inner()?, self.entry(element)?.delimiter as u8),
            _ => BinaryType::of(oid).map_or(WireFormat::Printed(oid), WireFormat::Binary),
        })
    }

    pub fn describe(&self, id: TypeId) -> Result<Type> {
        let declaration = self.declaration(id.into(), id.collation)?;
        let entry = self.entry(id.oid)?;
        Ok(Type {
            facts: TypeFacts {
                id,
                declaration,
                cast_name: self.name(ColumnType::unmodified(id.oid))?,
                travels_as_text: entry.array == 0,
                operators: self.operators(id.oid)?,
            },
            sql: self.sql_type(id.into())?,
            format: self.format(id.oid)?,
            array: (entry.array != 0).then_some(ArrayType {
                oid: entry.array,
                delimiter: entry.delimiter as u8,
            }),
            labels: entry.labels.clone(),
            collation: Some(id.collation)
                .filter(|&it| it != 0)
                .map(|it| self.collation(it))
                .transpose()?,
            input: InputFunction {
                name: entry.input.clone(),
                type_argument: entry.element().unwrap_or(id.oid),
            },
        })
    }

    /// The types that these names stand for under these settings.
    pub fn named(&self, pins: &[PinnedSetting], names: &[String]) -> Result<Vec<TypeId>> {
        let reply = self
            .executor
            .exchange(pins, vec![Statement::Text(&sql::nulls_of(names), &[])])?;
        let types = Vec::from_iter((0..reply.width()).map(|column| reply.column_type(column)));
        self.learn(&types)?;
        types
            .into_iter()
            .map(|ColumnType { oid, typmod }| {
                Ok(TypeId {
                    oid,
                    typmod,
                    collation: self.entry(oid)?.collation,
                })
            })
            .collect()
    }

    /// Whether Postgres casts the one to the other on assignment.
    pub fn can_assign(&self, from: Oid, to: Oid) -> Result<bool> {
        let [from, to] =
            [from, to].map(|oid| self.entry(self.base(ColumnType::unmodified(oid))?.oid));
        let (from, to) = (from?, to?);
        match (
            from.casts.iter().find(|it| it.to == to.oid),
            from.element().zip(to.element()),
        ) {
            _ if from.oid == to.oid => Ok(true),
            (Some(cast), _) => Ok(cast.on_assignment),
            (None, Some((from, to))) => self.can_assign(from, to),
            (None, None) => Ok(to.is_string),
        }
    }
}
