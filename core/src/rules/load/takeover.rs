//! A table that another loader filled, whose times may be in a zone that nothing records.

use crate::binding::Binding;
use crate::data::canonical::Tag;
use crate::data::time::{Time, Zone};
use crate::spec::Input;
use crate::{Code, Error, Result};

/// Most loaders date a snapshot in their session's zone, and scd2 by default in UTC. One history cannot have both.
pub fn require_stated_zone(binding: &Binding, local_zone: Option<&str>, now: Time) -> Result<()> {
    let is_in_doubt = binding.spec.time_zone.is_none()
        && matches!(binding.axis.tag, Tag::Date | Tag::Timestamp)
        && (binding.time.is_none() || binding.spec.input == Input::Snapshot);
    let differs = |name: &&str| !Zone::named(name).is_some_and(|it| it.keeps_utc(now));
    let Some(zone) = local_zone.filter(|_| is_in_doubt).filter(differs) else {
        return Ok(());
    };
    let start = &binding.columns[binding.marks.valid_from].name;
    let message =
        format!("the times in column \"{start}\" have no zone, and may be in {zone} or in UTC");
    Err(Error::new(Code::InvalidSpec, message).hint(format!(
        "Add time_zone: {zone} to the spec if the last loader went by the server's clock, as dbt does, or else time_zone: UTC."
    )))
}
