//! The keys that differ between two times.

use super::encoded::Encoded;
use super::request::Bound;
use crate::Result;
use crate::data::time::{INFINITY, MINUS_INFINITY};
use crate::rules::context::Context;
use crate::rules::history::{Difference, difference, require_versions};
use crate::rules::load::AsOf;
use crate::store::{CellOf, HostOf, Opening, ScannedOf, Store};

/// Shows each, in order of key. Without `to_time`, the second side is the open versions.
pub fn diff<S: Store>(
    store: &mut S,
    from_time: &AsOf,
    to_time: Option<&AsOf>,
    mut show: impl for<'b> FnMut(
        &Context<'_, HostOf<'b, S::Tables>>,
        Difference<CellOf<'b, S::Tables>>,
    ) -> Result<()>,
) -> Result<()> {
    Bound::read(store, None, |store, bound| {
        let (binding, marks) = (&*bound.binding, &bound.binding.marks);
        require_versions(binding)?;
        let from = from_time.resolve(binding, "from_time")?;
        let to = to_time
            .map(|it| it.resolve(binding, "to_time"))
            .transpose()?;
        let opening = Opening {
            with_log: false,
            ..Opening::default()
        };
        let job = bound.open(store, opening)?;
        job.enter("comparing");
        // Only a version with a bound between the two times need be sorted, if the bounds are its own.
        let end = marks.valid_to.filter(|_| binding.spec.derives_intervals());
        let mut bounds = Encoded::new([&[marks.valid_from], end.as_slice(), &[], &[]]);
        let [earlier, later] = [i64::min, i64::max].map(|pick| pick(from, to.unwrap_or(INFINITY)));
        let span = earlier.saturating_sub(binding.axis.step)..=later;
        let may_differ = |row: &ScannedOf<'_, S::Tables>| {
            let Some(end) = end else { return Ok(true) };
            bounds.fill(row)?;
            let time = |column| binding.axis.read(bounds.cell(column), &binding.zone);
            let end = time(end).filter(|&end| end < binding.open_from);
            let start = time(marks.valid_from).unwrap_or(MINUS_INFINITY);
            Ok(span.contains(&start) || end.is_some_and(|end| span.contains(&end)))
        };
        job.each_key_of(&binding.managed, may_differ, |batch, rows| {
            difference(&batch.cx, rows, from, to).map_or(Ok(()), |it| show(&batch.cx, it))
        })
    })
}
