//! Types and collations.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use scd2_core::{Error, Result, SqlType};
use scd2_pg_store::session::{self, Oid, TypeFacts, TypeId};
use scd2_pg_store::sql;
use serde::Deserialize;

use crate::link::Link;
use crate::link::settings::{self, CATALOG, Pin};
use crate::pq::Statement;
use crate::value::{Form, Plain};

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
    input: String,
    labels: Vec<String>,
    /// Each type that it has a cast to, and whether an assignment makes that.
    casts: Vec<(Oid, bool)>,
    operators: Option<String>,
}

impl Entry {
    fn element(&self) -> Option<Oid> {
        self.parts.first().copied().filter(|_| self.class == 'b')
    }
}

/// All that a codec needs to know of a type.
pub struct Type {
    pub facts: TypeFacts,
    pub sql: SqlType,
    pub form: Form,
    /// Its array type, if it has one, and the byte between that one's items.
    pub array: Option<(Oid, u8)>,
    pub labels: Vec<String>,
    /// Its name, and whether only equal bytes are equal under it.
    pub collation: Option<(String, bool)>,
    /// The input function, and the second argument to it.
    input: (String, Oid),
}

impl Type {
    /// The settings that its text follows.
    pub fn pins(&self) -> Vec<Pin> {
        let pins = |leaf: &Form| match *leaf {
            Form::Plain(plain) if plain.is_calendar() => vec![settings::ISO_OUTPUT],
            Form::Plain(Plain::Float4 | Plain::Float8) => vec![settings::EXACT_FLOATS],
            Form::Plain(Plain::Bytea) => vec![settings::HEX_BYTES],
            Form::Plain(Plain::Money) => vec![settings::PLAIN_MONEY],
            Form::Printed(INTERVAL) => vec![settings::PLAIN_INTERVALS],
            Form::Printed(oid) if OBJECT_NAMES.contains(&oid) => {
                vec![settings::CATALOG_PATH, settings::BARE_NAMES]
            }
            Form::Printed(oid) if GEOMETRIC.contains(&oid) || oid >= FIRST_USER_OID => {
                vec![settings::EXACT_FLOATS]
            }
            _ => Vec::new(),
        };
        let leaves = self
            .form
            .leaves()
            .into_iter()
            .filter(|_| self.form.plain().is_none());
        leaves.flat_map(pins).collect()
    }

    /// An expression for a value of this type as it travels.
    pub fn travelling(&self, value: &str) -> String {
        match self.form {
            Form::Plain(_) => value.to_owned(),
            _ => unless_null(value, &printed(value)),
        }
    }

    /// Like [`Type::travelling`], for a value of another type, cast as an assignment would.
    pub fn assigned(&self, value: &str) -> String {
        let (
            TypeFacts {
                id,
                cast_name,
                declaration,
                ..
            },
            (input, param),
        ) = (&self.facts, &self.input);
        match self.form {
            Form::Plain(_) => format!(
                "{value}::{}",
                declaration.split(" COLLATE ").next().unwrap_or(cast_name)
            ),
            _ if id.typmod < 0 => self.travelling(&format!("{value}::{cast_name}")),
            // A cast would cut a value to its length, where the input function refuses it.
            _ => {
                let text = printed(&format!("{value}::{cast_name}"));
                unless_null(
                    value,
                    &printed(&format!(
                        "{input}(pg_catalog.textout({text}), '{param}', {})",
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
    link: Rc<Link>,
    entries: RefCell<HashMap<Oid, Rc<Entry>>>,
    names: RefCell<HashMap<(Oid, i32), String>>,
    collations: RefCell<HashMap<Oid, (String, bool)>>,
}

impl Types {
    pub fn new(link: Rc<Link>) -> Self {
        let default = (
            DEFAULT_COLLATION,
            (sql::qualified("pg_catalog", "default"), true),
        );
        Self {
            link,
            entries: RefCell::default(),
            names: RefCell::default(),
            collations: HashMap::from([default]).into(),
        }
    }

    /// Reads all that will be asked of these types and typmods, in two round trips at most.
    pub fn learn(&self, types: &[(Oid, i32)]) -> Result<()> {
        let is_new = |oid: &Oid| !self.entries.borrow().contains_key(oid);
        if types.iter().any(|it| is_new(&it.0)) {
            let oids = array_literal(types.iter().map(|it| it.0).filter(is_new));
            for json in self
                .link
                .texts(CATALOG, include_str!("types.sql"), &[Some(&oids)])?
                .into_iter()
                .flatten()
                .flatten()
            {
                let entry: Entry = serde_json::from_str(&json).map_err(|_| dropped())?;
                self.entries.borrow_mut().insert(entry.oid, entry.into());
            }
        }
        let mut unnamed = Vec::new();
        for &declared in types {
            let base = self.base(declared)?;
            unnamed.extend([declared, base, (base.0, -1)]);
        }
        unnamed.retain(|it| !self.names.borrow().contains_key(it));
        if unnamed.is_empty() {
            return Ok(());
        }
        let params = [
            array_literal(unnamed.iter().map(|it| it.0)),
            array_literal(unnamed.iter().map(|it| it.1)),
        ];
        let query = "SELECT format_type(unnest($1::oid[]), unnest($2::int[]))";
        let names = self
            .link
            .texts(CATALOG, query, &[Some(&params[0]), Some(&params[1])])?;
        for (ty, name) in unnamed
            .into_iter()
            .zip(names.into_iter().flatten().flatten())
        {
            let is_sql_word = name
                .split([' ', '(', '['])
                .next()
                .is_some_and(|it| SQL_WORDS.contains(&it));
            let schema = if self.entry(ty.0)?.is_system && !is_sql_word {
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
    pub fn base(&self, ty: (Oid, i32)) -> Result<(Oid, i32)> {
        let entry = self.entry(ty.0)?;
        if entry.class == 'd' {
            self.base((entry.parts[0], entry.typmod))
        } else {
            Ok(ty)
        }
    }

    fn name(&self, ty: (Oid, i32)) -> Result<String> {
        self.learn(&[ty])?;
        self.names.borrow().get(&ty).cloned().ok_or_else(dropped)
    }

    pub fn sql_type(&self, ty: (Oid, i32)) -> Result<SqlType> {
        let name = self.name(self.base(ty)?)?;
        Ok(SqlType::parse(
            name.strip_prefix("pg_catalog.").unwrap_or(&name),
        ))
    }

    fn collation(&self, oid: Oid) -> Result<(String, bool)> {
        if !self.collations.borrow().contains_key(&oid) {
            let query = "SELECT nspname, collname, collisdeterministic FROM pg_collation c JOIN pg_namespace n ON n.oid = collnamespace WHERE c.oid = $1::oid";
            if let [Some(schema), Some(name), Some(is_deterministic)] = &self
                .link
                .texts(CATALOG, query, &[Some(&oid.to_string())])?
                .concat()[..]
            {
                self.collations
                    .borrow_mut()
                    .insert(oid, (sql::qualified(schema, name), is_deterministic == "t"));
            }
        }
        self.collations
            .borrow()
            .get(&oid)
            .cloned()
            .ok_or_else(dropped)
    }

    pub fn declaration(&self, ty: (Oid, i32), collation: Oid) -> Result<String> {
        let name = self.name(ty)?;
        if collation == 0 || collation == self.entry(ty.0)?.collation {
            return Ok(name);
        }
        Ok(format!("{name} COLLATE {}", self.collation(collation)?.0))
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

    fn form(&self, oid: Oid) -> Result<Form> {
        let entry = self.entry(oid)?;
        let inner = || self.form(entry.parts[0]).map(Box::new);
        Ok(match (entry.class, entry.element()) {
            ('d', _) => *inner()?,
            ('e', _) => Form::Plain(Plain::Label),
            ('r', _) => Form::Range(inner()?),
            ('m', _) => Form::Multirange(inner()?),
            ('c', _) => Form::Composite(
                entry
                    .parts
                    .iter()
                    .map(|&it| self.form(it))
                    .collect::<Result<_>>()?,
            ),
            (_, Some(_)) if VECTORS.contains(&oid) => Form::Vector(inner()?),
            (_, Some(element)) => Form::Array(inner()?, self.entry(element)?.delimiter as u8),
            _ => Plain::of(oid).map_or(Form::Printed(oid), Form::Plain),
        })
    }

    pub fn describe(&self, id: TypeId) -> Result<Type> {
        let declaration = self.declaration((id.oid, id.typmod), id.collation)?;
        let entry = self.entry(id.oid)?;
        Ok(Type {
            facts: TypeFacts {
                id,
                declaration,
                cast_name: self.name((id.oid, -1))?,
                travels_as_text: entry.array == 0,
                operators: self.operators(id.oid)?,
            },
            sql: self.sql_type((id.oid, id.typmod))?,
            form: self.form(id.oid)?,
            array: Some((entry.array, entry.delimiter as u8)).filter(|it| it.0 != 0),
            labels: entry.labels.clone(),
            collation: Some(id.collation)
                .filter(|&it| it != 0)
                .map(|it| self.collation(it))
                .transpose()?,
            input: (entry.input.clone(), entry.element().unwrap_or(id.oid)),
        })
    }

    /// The types that these names stand for under these settings.
    pub fn named(&self, pins: &[Pin], names: &[String]) -> Result<Vec<TypeId>> {
        let reply = self
            .link
            .exchange(pins, vec![Statement::Text(&sql::nulls_of(names), &[])])?;
        let types = Vec::from_iter((0..reply.width()).map(|column| reply.column_type(column)));
        self.learn(&types)?;
        types
            .into_iter()
            .map(|(oid, typmod)| {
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
        let [from, to] = [from, to].map(|oid| self.entry(self.base((oid, -1))?.0));
        let (from, to) = (from?, to?);
        match (
            from.casts.iter().find(|it| it.0 == to.oid),
            from.element().zip(to.element()),
        ) {
            _ if from.oid == to.oid => Ok(true),
            (Some(&(_, on_assignment)), _) => Ok(on_assignment),
            (None, Some((from, to))) => self.can_assign(from, to),
            (None, None) => Ok(to.is_string),
        }
    }
}
