//! From placed columns to the positions that the rules work with.

use super::names::{find, require};
use super::{
    Binding, Column, Deletion, DerivedColumn, Lineage, Marks, ParentColumns, Role, Transition,
    bookkeeping, roles,
};
use crate::data::caller::CAST;
use crate::data::row::Cell;
use crate::data::time::{Axis, INFINITY, MINUS_INFINITY, Zone};
use crate::spec::{ColumnPairs, Deleted, Detect, Input, Literal};
use crate::{Code, Error, Field, Result, Spec, SqlType, Value};

struct Placed<'a> {
    spec: &'a Spec,
    source: &'a [Field],
    all: Vec<Column>,
}

impl Placed<'_> {
    fn with(&self, wanted: impl Fn(Role) -> bool) -> Vec<usize> {
        (0..self.all.len())
            .filter(|&column| wanted(self.all[column].role))
            .collect()
    }

    fn only(&self, role: Role) -> Option<usize> {
        self.all.iter().position(|column| column.role == role)
    }

    /// A copy of a source column in the source's own type, which the target does not store.
    fn unstored(&mut self, path: &str, name: &str) -> Result<usize> {
        let field = &self.source[require(self.spec, path, name, self.source)?];
        self.all.push(Column::fed_by(field, Role::Input));
        Ok(self.all.len() - 1)
    }

    fn fed_by(&self, path: &str, name: &str) -> Result<Option<usize>> {
        let field = &self.source[require(self.spec, path, name, self.source)?];
        Ok(self
            .all
            .iter()
            .position(|column| column.source.as_ref() == Some(field)))
    }

    /// A source column, whether or not the target stores it.
    fn read(&mut self, path: &str, name: &str) -> Result<usize> {
        self.fed_by(path, name)?
            .map_or_else(|| self.unstored(path, name), Ok)
    }

    fn stored(&self, path: &str, name: &str) -> Result<usize> {
        let column = self
            .fed_by(path, name)?
            .filter(|&column| self.all[column].role != Role::Input);
        column.ok_or_else(|| {
            Error::new(
                Code::InvalidSpec,
                format!("{path} needs column \"{name}\" stored in the target"),
            )
            .at(self.spec.place(path))
            .hint("Give the column a role other than ignore, and make sure that the target has it.")
        })
    }

    fn all_stored(&self, path: &str, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.stored(path, name)).collect()
    }

    fn derived(&self, path: &str, role: Role, pairs: &ColumnPairs) -> Result<Vec<DerivedColumn>> {
        let names = self.all.iter().map(|column| {
            if column.role == role {
                column.name.as_str()
            } else {
                ""
            }
        });
        let mut derived = Vec::new();
        for (name, of) in pairs {
            let of = self.stored(&format!("{path}.{name}"), of)?;
            derived.extend(find(name, names.clone())?.map(|column| DerivedColumn { column, of }));
        }
        Ok(derived)
    }

    fn expect(
        &self,
        column: Option<usize>,
        suits: impl Fn(&SqlType) -> bool,
        what: &str,
    ) -> Result<()> {
        match column.map(|column| &self.all[column]) {
            Some(Column { name, ty, .. }) if !suits(ty) => {
                Err(Error::new(Code::TypeMismatch, format!("column \"{name}\" is {ty}, but must be {what}"))
                    .hint(format!("Give a source's column another type with {CAST}; for a bookkeeping column, name another under layout.")))
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn positions(spec: Spec, source: &[Field], columns: Vec<Column>) -> Result<Binding> {
    let (width, zone) = (columns.len(), spec.zone());
    let mut columns = Placed {
        spec: &spec,
        source,
        all: columns,
    };
    let key = columns.all_stored("key", &spec.key)?;
    let time = spec
        .time
        .as_ref()
        .map(|name| columns.read("time", name))
        .transpose()?;
    let mut order = Vec::from_iter(time);
    for name in &spec.tie_break {
        order.push(columns.read("tie_break", name)?);
    }
    let position = spec.position.iter().map(|it| columns.read("position", it));
    let position: Vec<usize> = position.collect::<Result<_>>()?;
    order.extend(&position);
    let marks = marks(&columns)?;
    let axis = check_types(&columns, &marks, time)?;
    let deleted = spec
        .deleted
        .given()
        .map(|deleted| deletion(&mut columns, deleted, &zone))
        .transpose()?;
    let watermark = spec
        .watermark
        .as_ref()
        .map(|name| columns.unstored("watermark", name))
        .transpose()?;

    let opens = match &spec.detect {
        Detect::Values => columns.with(|role| role == Role::Track),
        Detect::Time => columns.all_stored("detect", spec.time.as_slice())?,
        Detect::Hash(name) => vec![columns.stored("detect", name)?],
    };
    let stamp = opens
        .first()
        .copied()
        .filter(|_| spec.detect != Detect::Values);
    let mut tracked = columns.with(|role| role == Role::Track);
    tracked.retain(|&column| Some(column) != stamp);
    let brought = [marks.valid_to, marks.is_current]
        .map(|mark| mark.filter(|_| spec.input == Input::Versions));
    let mut compared =
        columns.with(|role| matches!(role, Role::Overwrite | Role::OverwriteCurrent | Role::Fixed));
    compared.extend(opens.iter().chain(brought.iter().flatten()));
    compared.sort();
    compared.dedup();

    let loaded = columns.with(Role::is_loaded);
    let unstored_order = order.iter().copied().filter(|&column| column >= width);
    let identity: Vec<usize> = loaded.iter().copied().chain(unstored_order).collect();
    let previous = columns.derived("previous", Role::Previous, &spec.previous)?;
    let time_setting = |path: &str, text: Option<&String>| {
        let time = text.map(|text| axis.parse(text, &zone)).transpose();
        time.map_err(|error| error.about(path).at(spec.place(path)))
    };
    let open_end = time_setting("layout.open_end", spec.layout.open_end.as_ref())?;
    let range = spec.time_range.clone().unwrap_or_default();
    Ok(Binding {
        axis,
        width,
        time,
        overwrite: columns.with(|role| role == Role::Overwrite),
        in_place: columns.with(|role| matches!(role, Role::Overwrite | Role::OverwriteCurrent)),
        fixed: columns.with(|role| role == Role::Fixed),
        data: columns.with(|role| {
            role.is_loaded() || matches!(role, Role::Previous | Role::Latest | Role::SourceName)
        }),
        managed: columns.with(Role::is_managed),
        unmanaged: columns.with(|role| role == Role::Unmanaged),
        latest: columns.derived("latest", Role::Latest, &spec.latest)?,
        parent: parent(&columns, &key, &marks)?,
        scope: columns.all_stored("scope", &spec.scope)?,
        unchanged_markers: markers(
            &columns,
            loaded
                .iter()
                .copied()
                .filter(|column| !order.contains(column)),
            &zone,
        )?,
        open_end,
        open_from: open_end.map_or(INFINITY, |end| axis.earliest_spelling(end)),
        first_valid_from: time_setting(
            "layout.first_valid_from",
            spec.layout.first_valid_from.as_ref(),
        )?,
        time_range: time_setting("time_range.from", range.from.as_ref())?
            .unwrap_or(MINUS_INFINITY + 1)
            ..time_setting("time_range.to", range.to.as_ref())?.unwrap_or(INFINITY),
        horizon: None,
        transition: Transition::default(),
        log: None,
        revision_columns: Default::default(),
        renames: Vec::new(),
        early_starts: Vec::new(),
        lacking: Vec::new(),
        lineage: Lineage::default(),
        position,
        stamp,
        tracked,
        key,
        order,
        loaded,
        compared,
        opens,
        identity,
        previous,
        deleted,
        watermark,
        marks,
        columns: columns.all,
        zone,
        spec,
    })
}

fn marks(columns: &Placed<'_>) -> Result<Marks> {
    let spec = columns.spec;
    let mut marks = Marks {
        version_id: columns.only(Role::VersionId),
        valid_from: match columns.only(Role::ValidFrom) {
            Some(column) => column,
            None => columns.stored("time", spec.time.as_deref().unwrap_or_default())?,
        },
        valid_to: columns.only(Role::ValidTo),
        is_current: columns.only(Role::IsCurrent),
        is_deleted: columns.only(Role::IsDeleted),
        is_inferred: columns.only(Role::IsInferred),
        row_hash: columns.only(Role::RowHash),
        source_time: columns.only(Role::SourceTime),
        first_run_id: columns.only(Role::FirstRunId),
        last_run_id: columns.only(Role::LastRunId),
        expired_run_id: columns.only(Role::ExpiredRunId),
        inserted_at: columns.only(Role::InsertedAt),
        updated_at: columns.only(Role::UpdatedAt),
        source_name: columns.only(Role::SourceName),
        // A record source that the spec writes is the one loaded column with no source.
        record_source: columns
            .all
            .iter()
            .position(|column| column.role.is_loaded() && column.source.is_none()),
    };
    for (path, role, name) in roles::brought_marks(spec, columns.source)? {
        let mark = match role {
            Role::ValidTo => &mut marks.valid_to,
            Role::IsCurrent => &mut marks.is_current,
            _ => &mut marks.record_source,
        };
        *mark = Some(columns.stored(path, &name)?);
    }
    if marks.record_source.is_none()
        && spec
            .sources
            .iter()
            .any(|source| !source.record_source.is_empty())
    {
        columns.stored(
            "layout.record_source",
            bookkeeping::record_source_name(spec),
        )?;
    }
    if let Some(name) = spec
        .layout
        .valid_from
        .given()
        .filter(|_| !spec.derives_intervals())
        && columns.stored("layout.valid_from", name)? != marks.valid_from
    {
        return Err(Error::new(
            Code::InvalidSpec,
            "with this input, valid_from is the time column itself",
        )
        .at(spec.place("layout.valid_from"))
        .hint("Leave layout.valid_from out."));
    }
    Ok(marks)
}

fn check_types(columns: &Placed<'_>, marks: &Marks, time: Option<usize>) -> Result<Axis> {
    let is_time = |ty: &SqlType| Axis::of(ty).is_some();
    for column in [time, Some(marks.valid_from)] {
        columns.expect(column, is_time, "a date, timestamp, timestamptz or integer")?;
    }
    let start = &columns.all[marks.valid_from].ty;
    let alike = |ty: &SqlType| is_time(ty) && ty.is_integer() == start.is_integer();
    let like_start = format!("a time like the start's {start}");
    columns.expect(time, alike, &like_start)?;
    columns.expect(marks.source_time, alike, &like_start)?;
    let can_end =
        |ty: &SqlType| alike(ty) && (ty.holds(start) || !columns.spec.derives_intervals());
    columns.expect(marks.valid_to, can_end, &like_start)?;
    columns.expect(
        marks.row_hash,
        |ty| *ty == SqlType::Uuid || ty.is_text(),
        "uuid or text",
    )?;
    for column in [marks.inserted_at, marks.updated_at] {
        columns.expect(column, SqlType::is_calendar, "a date or timestamp")?;
    }
    Ok(Axis::of(start).unwrap_or(Axis::INTEGER))
}

fn deletion(columns: &mut Placed<'_>, deleted: &Deleted, zone: &Zone) -> Result<Deletion> {
    let column = columns.unstored("deleted", &deleted.column)?;
    if deleted.when.is_some() {
        return Ok(Deletion { column, mark: None });
    }
    let Column { name, ty, .. } = &columns.all[column];
    let value = match &deleted.value {
        Some(Literal(Some(text))) => {
            Value::parse(text, ty, zone).map_err(|error| error.about("deleted.value"))
        }
        Some(Literal(None)) => Ok(Value::NULL),
        None if *ty == SqlType::Boolean => Ok(true.into()),
        None => Err(Error::new(
            Code::TypeMismatch,
            format!("the deleted column \"{name}\" is {ty}, not boolean"),
        )
        .hint(format!(
            "Say which value marks a deletion: deleted: {{column: {name}, value: D}}. For any value, write when: not_null."
        ))),
    };
    let value = value.map_err(|error| error.at(columns.spec.place("deleted")))?;
    let mark = Some(value.canonical().to_vec());
    Ok(Deletion { column, mark })
}

fn markers(
    columns: &Placed<'_>,
    candidates: impl Iterator<Item = usize>,
    zone: &Zone,
) -> Result<Vec<(usize, Value)>> {
    let marker = |written: &Literal, ty: &SqlType| match &written.0 {
        None => Some(Value::NULL),
        Some(text) => Value::parse(text, ty, zone).ok().or_else(|| match ty {
            // Feeds wrap the marker in whatever the column needs.
            SqlType::Json | SqlType::Jsonb => Value::parse(
                &serde_json::Value::from(text.as_str()).to_string(),
                ty,
                zone,
            )
            .ok(),
            SqlType::Array(element) => {
                Some(Value::array(&[Value::parse(text, element, zone).ok()?]))
            }
            _ => None,
        }),
    };
    let (spec, candidates) = (columns.spec, Vec::from_iter(candidates));
    let mut own = std::collections::BTreeMap::new();
    for (name, written) in &spec.unchanged_markers {
        let path = format!("unchanged_markers.{name}");
        let refuse = |code, message: String| Error::new(code, message).at(spec.place(&path));
        let column = columns.stored(&path, name)?;
        if !candidates.contains(&column) {
            let message = format!(
                "column \"{name}\" identifies or orders rows, so it cannot be \"as before\""
            );
            return Err(
                refuse(Code::InvalidSpec, message).hint("Take it out of unchanged_markers.")
            );
        }
        let ty = &columns.all[column].ty;
        let value = marker(written, ty).ok_or_else(|| {
            refuse(Code::InvalidValue, format!("{path} is not a valid {ty}"))
                .hint("Write it as a SQL literal of that type, in quotes.")
        })?;
        own.insert(column, value);
    }
    let general = |column: usize| marker(spec.unchanged_marker.as_ref()?, &columns.all[column].ty);
    let of_column = |column| Some((column, own.remove(&column).or_else(|| general(column))?));
    Ok(candidates.into_iter().filter_map(of_column).collect())
}

fn parent(columns: &Placed<'_>, own_key: &[usize], marks: &Marks) -> Result<Option<ParentColumns>> {
    let (Some(parent), Some(column), Some(_)) = (
        &columns.spec.parent,
        columns.only(Role::Parent),
        marks.version_id,
    ) else {
        return Ok(None);
    };
    let key = columns.all_stored("parent.key", &parent.key)?;
    for (&named, &own) in key.iter().zip(own_key) {
        let own = &columns.all[own].ty;
        let comparable = |ty: &SqlType| {
            ty == own || (ty.is_integer() && own.is_integer()) || (ty.is_text() && own.is_text())
        };
        columns.expect(
            Some(named),
            comparable,
            &format!("{own}, like the key that it names"),
        )?;
    }
    Ok(Some(ParentColumns { column, key }))
}
