//! Feeds the sift with the target's live versions, and finds the keys that the source lacked.

use scd2_core::binding::Binding;
use scd2_core::hash::{Hash, row_hash};
use scd2_core::load::{Condition, Load, Sift, Sweep};
use scd2_core::{Result, SqlType};

use super::read::Encoded;
use crate::cells::Cx;
use crate::dimension::Dimension;
use crate::groups::Groups;
use crate::pg::{self, Param, Progress, Relation, Spi, Tuple};
use crate::{citus, sql};

/// Looking a key up costs about as much as sifting this many rows.
const ROWS_PER_LOOKUP: f64 = 50.0;

/// False where a sift cannot apply, or looking up the source's few keys is cheaper.
pub(super) fn is_worthwhile(
    load: &Load<'_>,
    dimension: &Dimension<'_>,
    source: &Relation,
) -> Result<bool> {
    let target = &dimension.target;
    let can_look_up = load.sweep() == Sweep::None && (target.probes || target.is_distributed);
    Ok(load.can_sift()
        && !(can_look_up && estimate(source)? * ROWS_PER_LOOKUP < estimate(&target.relation)?))
}

/// The column of stored hashes, if they are this load's.
pub(super) fn trusted_hash(binding: &Binding) -> Option<usize> {
    binding.marks.row_hash.filter(|&column| {
        binding.transition.trusts_hashes && binding.columns[column].ty == SqlType::Uuid
    })
}

/// `None` unless a sift [`is_worthwhile`].
///
/// Versions that the sift has no room for, or whose keys it cannot match, go to the sort with their
/// hashes, and meet their source rows there.
pub(super) fn of_live_versions(
    load: &Load<'_>,
    dimension: &Dimension<'_>,
    source: &Relation,
    groups: &mut Groups,
    progress: &Progress,
) -> Result<Option<Sift>> {
    let (columns, binding) = (&dimension.columns, dimension.columns.binding);
    if !is_worthwhile(load, dimension, source)? {
        return Ok(None);
    }
    let stored_hash = trusted_hash(binding);
    let mut encoded = Encoded::new(
        binding,
        [
            &binding.key,
            if stored_hash.is_some() {
                &[]
            } else {
                &binding.compared
            },
            &[],
            &[],
        ],
    );
    let wanted: Vec<usize> = encoded.order().iter().copied().chain(stored_hash).collect();
    let mut sift = Sift::new(if columns.keys_equal_by_bytes() {
        pg::memory_budget()
    } else {
        0
    });
    scan_live(dimension, &wanted, |version| {
        progress.advance(1);
        encoded.fill(columns, |place, _| version.get(place))?;
        let [key, compared, _] = encoded.parts();
        let hash = match stored_hash {
            Some(column) => version
                .get(wanted.len() - 1)
                .and_then(|hash| Hash::try_from(columns.types[column].bytes(hash)?).ok())
                .unwrap_or_default(),
            None => row_hash(compared),
        };
        if !sift.add(key, hash) {
            groups.mark((0..).map(|index| version.get(index)), Some(&hash));
        }
        Ok(())
    })?;
    // A key that has yet to catch up must be decided, which a second entry for it brings about.
    if let Some((log, notes)) = binding.log.as_ref().zip(dimension.log.as_ref()) {
        let mut encoded = Encoded::new(binding, [&binding.key, &[], &[], &[]]);
        let is_behind = format!("{} IS NOT NULL", notes.column(columns, log.era));
        notes.scan(columns, &binding.key, (&is_behind, &[]), |note| {
            encoded.fill(columns, |place, _| note.get(place))?;
            if !sift.add(encoded.parts()[0], Hash::default()) {
                groups.mark((0..).map(|index| note.get(index)), Some(&Hash::default()));
            }
            Ok(())
        })?;
    }
    Ok(Some(sift))
}

pub(super) fn count_live_keys(dimension: &Dimension<'_>) -> Result<u64> {
    let (columns, target) = (&dimension.columns, &dimension.target);
    let (binding, mut rows) = (columns.binding, target.relation.name.sql());
    if binding
        .marks
        .valid_to
        .or(binding.marks.is_current)
        .is_none()
    {
        let key = sql::list(binding.key.iter().map(|&it| target.column(columns, it)));
        let start = target.column(columns, binding.marks.valid_from);
        rows = format!("(SELECT DISTINCT ON ({key}) * FROM {rows} t ORDER BY {key}, {start} DESC)");
    }
    columns.batch(None, |cx| {
        let ((is_live, params), mut count) = (live_condition(cx, dimension)?, 0);
        let sql = format!("SELECT pg_catalog.count(*) FROM {rows} t WHERE {is_live}");
        target.stream(&sql, &params, |row| {
            count = row.get(0).map_or(0, |it| it.value() as u64);
            Ok(())
        })?;
        Ok(count)
    })
}

/// The sift keeps no datums, so keys that went missing are read a second time.
pub(super) fn mark_missing(
    load: &mut Load<'_>,
    dimension: &Dimension<'_>,
    sift: &mut Sift,
    groups: &mut Groups,
) -> Result<()> {
    if !sift.has_unseen() {
        return Ok(());
    }
    let binding = dimension.columns.binding;
    let mut encoded = Encoded::new(binding, [&binding.key, &[], &[], &binding.scope]);
    let wanted = encoded.order().to_vec();
    scan_live(dimension, &wanted, |version| {
        encoded.fill(&dimension.columns, |place, _| version.get(place))?;
        if sift.take_unseen(encoded.parts()[0])
            && load.can_be_missing(|column| encoded.cell(column))
        {
            groups.mark((0..).map(|index| version.get(index)), None);
        }
        Ok(())
    })
}

fn scan_live(
    dimension: &Dimension<'_>,
    wanted: &[usize],
    each: impl FnMut(&Tuple<'_>) -> Result<()>,
) -> Result<()> {
    let (columns, target) = (&dimension.columns, &dimension.target);
    columns.batch(None, |cx| {
        let (is_live, params) = live_condition(cx, dimension)?;
        target.scan(columns, wanted, (&is_live, &params), each)
    })
}

/// What the live versions of the target `t` meet, and its parameters.
pub(super) fn live_condition(
    cx: &Cx<'_>,
    dimension: &Dimension<'_>,
) -> Result<(String, Vec<Param>)> {
    let (columns, target) = (&dimension.columns, &dimension.target);
    let (mut conditions, mut params) = (vec!["true".to_owned()], Vec::new());
    for Condition {
        column,
        comparison,
        value,
        or_null,
    } in cx.live_conditions()?
    {
        let name = target.column(columns, column);
        let mut alternatives = Vec::from_iter(or_null.then(|| sql::is_null(&name)));
        if let Some(value) = value.datum() {
            params.push(columns.types[column].param(value));
            alternatives.push(format!(
                "{name} {} ${}",
                sql::operator(&columns.order(column)?.schema, comparison),
                params.len()
            ));
        }
        conditions.push(format!("({})", alternatives.join(" OR ")));
    }
    Ok((conditions.join(" AND "), params))
}

/// The planner's guess at a relation's rows.
fn estimate(relation: &Relation) -> Result<f64> {
    let plan = Spi::Writing
        .texts(
            &format!("EXPLAIN (FORMAT JSON) SELECT FROM {}", relation.name.sql()),
            &[],
        )?
        .concat();
    let plan: Option<serde_json::Value> = plan
        .into_iter()
        .flatten()
        .next()
        .and_then(|json| serde_json::from_str(&json).ok());
    Ok(plan
        .and_then(|plan| {
            let plan = &plan[0]["Plan"];
            citus::planned_rows(plan).or(plan["Plan Rows"].as_f64())
        })
        .unwrap_or(f64::INFINITY))
}
