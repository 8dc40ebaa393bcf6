//! What a load reads: a relation, or rows from outside the server.

use std::ops::ControlFlow;

use scd2_core::binding::{Outside, SourceColumns};
use scd2_core::data::convention::Usage;
use scd2_core::data::page::Numbering;
use scd2_core::rules::load::Condition;
use scd2_core::store::{Greatest, SourceRelation};
use scd2_core::{Code, Error, Field, Result, binding};

use crate::citus;
use crate::columns::{Columns, Typed};
use crate::session::{Attribute, Codec, Db, Feed, Item, Kind, Name, Oid, Query, Relation};
use crate::sql::quote;
use crate::statement::Params;

/// Stands for rows from outside the server.
const NO_RELATION: Oid = 0;

pub struct PgSource {
    pub(crate) relation: Relation,
    label: String,
    /// What is known of rows from outside the server.
    pub(crate) outside: Option<Outside>,
}

/// What to select of the source `s`, and how to read each place of that.
pub(crate) struct SelectList {
    pub values: Vec<String>,
    pub items: Vec<(usize, Item)>,
}

impl SourceRelation for PgSource {
    fn name(&self) -> &str {
        &self.label
    }

    fn recorded_name(&self) -> &str {
        match self.outside {
            Some(_) => &self.relation.name.name,
            None => &self.label,
        }
    }

    fn fields(&self) -> Vec<Field> {
        self.relation.fields()
    }

    fn numbering(&self) -> Option<Numbering> {
        self.outside.as_ref().map(|it| it.layout.numbering.clone())
    }

    fn lasts(&self) -> bool {
        self.outside.is_none()
    }

    fn columns(&self) -> SourceColumns {
        SourceColumns {
            fields: self.fields(),
            omits_nulls: self
                .outside
                .as_ref()
                .is_some_and(|it| it.layout.omits_nulls),
        }
    }
}

impl PgSource {
    pub(crate) fn find(db: &Db, name: &str) -> Result<Self> {
        let unknown = || {
            Error::new(
                Code::UnknownRelation,
                format!("source {name} does not exist"),
            )
            .hint("A source is the name of a table or view. Check it, and search_path.")
        };
        let is_query = name.split_whitespace().nth(1).is_some()
            && !name.contains('"')
            && !name.contains(" .")
            && !name.contains(". ");
        if is_query || name.trim().is_empty() {
            return Err(unknown());
        }
        let found = db.resolve(name)?.ok_or_else(unknown)?;
        if matches!(found.kind, Kind::Sequence | Kind::Other) {
            return Err(Error::new(
                Code::UnsupportedRelation,
                format!("source {name} is not a table or view"),
            ));
        }
        // Asked first, so that errors tell nothing of columns that the caller may not see.
        let may = "SELECT has_any_column_privilege($1::oid, 'SELECT')";
        if db.answer(may, &[Some(&found.oid.to_string())])? == Some(false) {
            return Err(Error::new(
                Code::NotPermitted,
                format!("permission denied for source {name}"),
            )
            .hint("Have SELECT granted on it."));
        }
        let relation = db.open(found.oid)?.ok_or_else(unknown)?;
        Ok(Self {
            label: db.display(&relation.name),
            outside: None,
            relation,
        })
    }

    /// Outside rows with these columns.
    pub(crate) fn outside(
        db: &Db,
        name: &str,
        outside: &Outside,
        fields: Vec<Field>,
        target: Option<&Relation>,
    ) -> Result<Self> {
        let names = Vec::from_iter(fields.iter().map(|it| it.ty.to_string()));
        let attribute = |(field, ty): (Field, _)| {
            let stored = target
                .iter()
                .flat_map(|it| &it.attributes)
                .find(|it| it.field.ty == field.ty);
            let labels = stored.map(|it| it.field.labels.clone()).unwrap_or_default();
            Ok(Attribute {
                field: Field { labels, ..field },
                ty,
                declaration: db.describe(ty)?.declaration,
                is_domain: false,
            })
        };
        let relation = Relation {
            oid: NO_RELATION,
            name: Name {
                schema: String::new(),
                name: name.to_owned(),
            },
            owner: 0,
            kind: Kind::Readable,
            has_children: false,
            has_hooks: false,
            has_row_security: false,
            hides_rows: false,
            attributes: fields
                .into_iter()
                .zip(db.types_named(&names)?)
                .map(attribute)
                .collect::<Result<_>>()?,
        };
        Ok(Self {
            relation,
            label: quote(name),
            outside: Some(outside.clone()),
        })
    }

    /// Each column that it feeds, from this place in `sources`, with the position of its attribute.
    pub(crate) fn feeds(&self, columns: &Columns, position: usize) -> Result<Vec<(usize, usize)>> {
        binding::feeds(&columns.binding, position, &self.label, &self.fields())
    }

    /// An attribute of the source `s`.
    pub(crate) fn value(&self, attribute: usize) -> String {
        format!(
            "s.{}",
            quote(&self.relation.attributes[attribute].field.name)
        )
    }

    /// The greatest value in the watermark's column that meets a condition, as text. An index finds it at once.
    pub(crate) fn greatest_mark<C: Codec>(
        &self,
        typed: &Typed<C>,
        position: usize,
        fit: Option<&Condition<C::Cell<'_>>>,
    ) -> Result<Option<String>> {
        let Typed { db, columns, codec } = typed;
        let is_mark = |feed: &(usize, usize)| Some(feed.0) == columns.binding.watermark;
        let Some((column, attribute)) = self.feeds(columns, position)?.into_iter().find(is_mark)
        else {
            return Ok(None);
        };
        let (mut params, value) = (Params::new(columns), self.value(attribute));
        let conditions =
            params.conditions(fit.map_or(&[], std::slice::from_ref), |_| value.clone())?;
        let sql = format!(
            "SELECT {value} FROM {} s WHERE {value} IS DISTINCT FROM NULL AND {conditions} ORDER BY 1 DESC LIMIT 1",
            self.relation.name.sql()
        );
        let (mut greatest, is_remote) = (
            codec.greatest(column)?,
            citus::is_distributed(db, &self.relation)?,
        );
        codec.stream(
            Query {
                sql: &sql,
                params: &params.list,
                is_forwarded: is_remote,
            },
            &[(0, Item::Column(column))],
            |_, row| {
                greatest.offer(row);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        greatest.text()
    }

    /// `query` may give a statement of its own for the values that are read.
    pub(crate) fn scan<C: Codec>(
        &self,
        typed: &Typed<C>,
        position: usize,
        condition: Option<&Condition<C::Cell<'_>>>,
        query: impl FnOnce(&[String]) -> Option<String>,
        mut each: impl FnMut(&C::Scanned<'_>) -> Result<()>,
    ) -> Result<Vec<Usage>> {
        let Typed { db, columns, codec } = typed;
        let feeds = self.cast_feeds(typed, position)?;
        if !self.lasts() {
            return codec.read_outside(&feeds, condition, each);
        }
        let SelectList { values, items } = self.select_list(&feeds);
        let mut params = Params::new(columns);
        let fed = |column| {
            feeds
                .iter()
                .find(|feed| feed.column == column)
                .map_or("NULL".to_owned(), |feed| self.value(feed.field))
        };
        let conditions = params.conditions(condition.map_or(&[], std::slice::from_ref), fed)?;
        let sql = query(&values).unwrap_or_else(|| {
            let (values, name) = (values.join(", "), self.relation.name.sql());
            format!("SELECT {values} FROM {name} s WHERE {conditions}")
        });
        let query = Query {
            sql: &sql,
            params: &params.list,
            is_forwarded: citus::is_distributed(db, &self.relation)?,
        };
        codec
            .stream(query, &items, |_, row| each(row).map(ControlFlow::Continue))
            .map(|_| Vec::new())
    }

    /// In the source's own order, so that Postgres need not rearrange each row.
    pub(crate) fn select_list(&self, feeds: &[Feed]) -> SelectList {
        let mut read: Vec<usize> = feeds.iter().map(|it| it.field).collect();
        read.sort_unstable();
        read.dedup();
        let item = |feed: &Feed| {
            let item = (feed.cast_from).map_or(Item::Column(feed.column), |it| {
                Item::Assigned(feed.column, it)
            });
            (read.partition_point(|&other| other < feed.field), item)
        };
        SelectList {
            values: read.iter().map(|&it| self.value(it)).collect(),
            items: feeds.iter().map(item).collect(),
        }
    }

    /// [`PgSource::feeds`], each with the cast that it needs.
    pub(crate) fn cast_feeds<C: Codec>(
        &self,
        typed: &Typed<C>,
        position: usize,
    ) -> Result<Vec<Feed>> {
        let feeds = self.feeds(&typed.columns, position)?.into_iter();
        feeds
            .map(|(column, field)| self.feed(typed, column, field))
            .collect()
    }

    /// Fails if Postgres could not store the field's values in the column.
    fn feed<C: Codec>(&self, typed: &Typed<C>, column: usize, field: usize) -> Result<Feed> {
        let Attribute { field: own, ty, .. } = &self.relation.attributes[field];
        // A file's cells are read as their column's type.
        let is_parsed = self.outside.as_ref().is_some_and(|it| !it.is_relation());
        let cast_from =
            Some(*ty).filter(|it| !is_parsed && !it.fits(typed.columns.types[column].id));
        if cast_from.is_some_and(|it| !typed.codec.can_assign(it, column)) {
            let stored = &typed.columns.binding.columns[column].ty;
            let message = format!(
                "source column \"{}\" is {}, which cannot be stored as {stored}",
                own.name, own.ty
            );
            return Err(Error::new(Code::TypeMismatch, message).hint("Cast it in a view."));
        }
        Ok(Feed {
            column,
            field,
            cast_from,
        })
    }
}
