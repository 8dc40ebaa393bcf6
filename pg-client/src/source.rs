//! Where a load's rows come from.

use scd2_core::binding::Outside;
use scd2_core::data::page::Reader;
use scd2_core::engine::Request;
use scd2_core::rules::load::{AsOf, Following};
use scd2_core::{Result, SqlType};
use scd2_pg_store::sql;

use crate::codec::{OutsideRows, PendingRows, Rounding};
use crate::executor::settings::CATALOG;
use crate::foreign::ForeignRelation;
use crate::server::Server;

#[derive(Default)]
pub enum Source {
    /// The one that the dimension remembers, or those that its spec lists.
    #[default]
    Remembered,
    Relation(String),
    /// A file or a stream, with the SQL types that the caller has chosen for some of its columns.
    Rows {
        reader: Box<dyn Reader>,
        types: Vec<(String, String)>,
        rounding: Rounding,
    },
    /// A relation on another server, whose types count as a relation's do.
    Foreign {
        reader: Box<dyn Reader>,
        types: Vec<(String, String)>,
    },
}

impl From<ForeignRelation> for Source {
    fn from(relation: ForeignRelation) -> Self {
        Self::Foreign {
            types: relation.types(),
            reader: Box::new(relation),
        }
    }
}

/// The arguments of `apply`, and those that `plan`, `register` and `validate` share with it.
#[derive(Default)]
pub struct Load {
    pub source: Source,
    pub spec: Option<String>,
    pub as_of: Option<String>,
    pub run_id: Option<i64>,
    pub overrides: Option<String>,
    /// See [`Request::digest`].
    pub digest: Option<String>,
    pub following: Option<Following>,
}

/// A load's arguments as the engine and the store take them.
pub(crate) struct Prepared {
    pub request: Request,
    /// The source's columns, unless it is a relation of this server.
    pub outside: Option<Outside>,
    pub rows: PendingRows,
}

impl Load {
    pub(crate) fn prepare(self, server: &Server) -> Result<Prepared> {
        let on_server = |request| Prepared {
            request,
            outside: None,
            rows: PendingRows::default(),
        };
        let mut request = Request {
            source: None,
            spec: self.spec,
            as_of: self.as_of.map(AsOf::Text),
            run_id: self.run_id,
            overrides: self.overrides,
            digest: self.digest,
            following: self.following,
        };
        let (reader, types, rounding): (Box<dyn Reader>, _, _) = match self.source {
            Source::Remembered => return Ok(on_server(request)),
            Source::Relation(name) => {
                request.source = Some(name);
                return Ok(on_server(request));
            }
            Source::Rows {
                reader,
                types,
                rounding,
            } => (reader, types, rounding),
            Source::Foreign { reader, types } => {
                (reader, known_types(server, types)?, Rounding::Meant)
            }
        };
        // The transaction idles for as long as its reader is slow.
        server
            .executor
            .run_script("SET LOCAL idle_in_transaction_session_timeout = 0")?;
        let outside = outside(&*reader, resolve(server, types)?);
        request.source = Some(outside.layout.name.clone());
        Ok(Prepared {
            request,
            outside: Some(outside),
            rows: PendingRows::new(Some(OutsideRows::new(reader, rounding)).into()),
        })
    }
}

/// A reader's columns, with the types chosen for some. As in SQL, a name is cut to its limit.
pub fn outside(reader: &dyn Reader, chosen: Vec<(String, SqlType)>) -> Outside {
    let cut = |name: &str| sql::fitted(name, "");
    let mut layout = reader.layout().clone();
    (layout.headings.iter_mut()).for_each(|it| it.name = cut(&it.name));
    let chosen = Vec::from_iter(chosen.into_iter().map(|(name, ty)| (cut(&name), ty)));
    Outside { layout, chosen }
}

/// Those whose types this server has too. The others take the target's, or else text.
fn known_types(server: &Server, mut types: Vec<(String, String)>) -> Result<Vec<(String, String)>> {
    let names = serde_json::Value::from_iter(types.iter().map(|it| it.1.as_str())).to_string();
    let query = "SELECT name FROM json_array_elements_text($1::json) name
                 WHERE CASE WHEN to_regnamespace(coalesce(substring(name FROM '^(.*)[.]'), 'pg_catalog')) IS NOT NULL THEN to_regtype(name) IS NOT NULL END";
    let known = server
        .executor
        .texts(CATALOG, query, &[Some(&names)])?
        .concat();
    types.retain(|(_, name)| known.iter().flatten().any(|it| it == name));
    Ok(types)
}

/// Type names are the caller's, so they are looked for on `search_path`.
fn resolve(server: &Server, types: Vec<(String, String)>) -> Result<Vec<(String, SqlType)>> {
    let (columns, names): (Vec<_>, Vec<_>) = types.into_iter().unzip();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // This refuses any text that is more than a type's name, before that goes into a statement.
    let checks =
        sql::list((1..=names.len()).map(|number| format!("${number}::pg_catalog.regtype")));
    server.executor.texts(
        &[],
        &format!("SELECT {checks}"),
        &Vec::from_iter(names.iter().map(|it| Some(it.as_str()))),
    )?;
    let ids = server.types.named(&[], &names)?.into_iter();
    columns
        .into_iter()
        .zip(ids)
        .map(|(column, id)| Ok((column, server.types.sql_type(id.into())?)))
        .collect()
}
