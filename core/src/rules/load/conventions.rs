//! A cell such as `03/04/2024` must not mean one date on Monday and another on Tuesday.

use super::Load;
use super::rejects::Origin;
use crate::binding::SchemaChange;
use crate::data::convention::{Convention, Usage};
use crate::data::error::excerpt;
use crate::{Code, Error, Result};

impl Load<'_> {
    /// Fails if a cell was read otherwise than it would have been before, unless the caller has asked for that.
    pub fn keep_conventions(&mut self, source: usize, usages: Vec<Usage>) -> Result<()> {
        let known = &mut self.state.conventions;
        for rename in &self.binding.renames {
            let moved = known.remove(&rename.known);
            known.extend(moved.map(|it| (rename.name.clone(), it)));
        }
        for usage in usages {
            let (name, now) = (&self.binding.columns[usage.column].name, usage.convention);
            let is_retyped =
                self.binding.columns[usage.column].change == Some(SchemaChange::Retype);
            if is_retyped && now == Convention::DecimalComma && !self.is_first_load {
                let message = format!(
                    "column \"{name}\" has decimal commas, but its stored values would be converted with a decimal point"
                );
                return Err(Error::new(Code::TypeMismatch, message).hint(
                    "Convert the column yourself with ALTER TABLE ... USING, or load a new target.",
                ));
            }
            if usage.is_given || known.get(name) != Some(&now.opposite()) {
                known.insert(name.clone(), now);
            } else if let Some(example) = usage.ambiguous {
                let message = format!(
                    "column \"{name}\": \"{}\" would be read with {}, but earlier loads had {}",
                    excerpt(&example.cell),
                    now.description(),
                    now.opposite().description()
                );
                let number = example.number;
                let place = self.rejects.locate(Origin { source, number });
                let error = Error::new(Code::InvalidValue, message).hint(now.choice(&example.cell));
                return Err(place.into_iter().fold(error, Error::about));
            }
        }
        Ok(())
    }
}
