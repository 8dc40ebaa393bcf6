//! Inferred members: versions that a fact named before any source row did.
//!
//! A key's first rows are loaded as though it had no member, and the result is then grafted onto that.

use super::{Timeline, Version};
use crate::data::row::Row;
use crate::data::time::Time;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::spec::Ending;

/// `key` is a row that holds nothing else.
pub(crate) fn member<C>(key: Row<C>, from: Time) -> Version<C> {
    Version {
        inferred: true,
        ..Version::new(key, from)
    }
}

/// The first version fills the open member in place, unless one of the key's `deletions` closes that before.
pub(crate) fn graft<H: Host>(
    cx: &Context<'_, H>,
    member: Version<H::Cell>,
    deletions: impl Iterator<Item = (Time, Ending)>,
    versions: &mut Vec<Version<H::Cell>>,
) {
    let next = versions.first().map(|first| first.from);
    let is_between = |(at, _): &(Time, _)| member.from < *at && next.is_none_or(|next| *at < next);
    let closing = deletions.filter(is_between).min_by_key(|(at, _)| *at);
    match (closing, versions.first_mut()) {
        (Some((at, ending)), _) => {
            let mut timeline = Timeline::new(cx, vec![member]);
            timeline.end(at, ending);
            next.inspect(|&next| timeline.close(next));
            versions.splice(..0, timeline.versions);
        }
        (None, Some(first)) => {
            (first.from, first.origin) = (first.from.min(member.from), member.origin)
        }
        (None, None) => versions.push(member),
    }
}
