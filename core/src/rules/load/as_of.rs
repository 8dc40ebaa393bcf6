//! Times that a caller gives.

use crate::binding::Binding;
use crate::data::canonical::Tag;
use crate::data::time::{self, Time};
use crate::{Code, Error, Result};

/// An `as_of` or another time, as the caller gave it.
#[derive(Clone, Debug)]
pub enum AsOf {
    /// Read as the target's time type.
    Text(String),
    Time(Tag, Time),
}

/// The load's instant on the target's axis. `None` where time is an integer and none was given.
pub fn resolve_as_of(binding: &Binding, as_of: Option<&AsOf>, now: Time) -> Result<Option<Time>> {
    match as_of {
        None => Ok(binding.axis.cast(Tag::Timestamptz, now, &binding.zone)),
        Some(as_of) => as_of.resolve(binding, "as_of").map(Some),
    }
}

impl AsOf {
    /// The instant on the target's axis, which may be infinite. `name` is the argument's.
    pub(crate) fn on_axis(&self, binding: &Binding, name: &str) -> Result<Time> {
        let (axis, zone) = (binding.axis, &binding.zone);
        Ok(match self {
            Self::Text(text) => axis.parse(text, zone).map_err(|error| error.about(name))?,
            Self::Time(tag, time) => axis.cast(*tag, *time, zone).ok_or_else(|| {
                let ty = &binding.columns[binding.marks.valid_from].ty;
                Error::new(Code::TypeMismatch, format!("{name} cannot be read as the target's time type, {ty}"))
                    .hint("Pass a value of that type. A new target counts time in integers under layout.time_type: bigint.")
            })?,
        })
    }

    /// The same, but that it must be finite.
    pub fn resolve(&self, binding: &Binding, name: &str) -> Result<Time> {
        let time = self.on_axis(binding, name)?;
        match time::is_finite(time) {
            true => Ok(time),
            false => Err(Error::new(
                Code::InvalidArgument,
                format!("{name} must be finite"),
            )),
        }
    }
}
