//! The steps from a spec and some columns to a binding.

use super::column::Purpose;
use super::rename::Renamed;
use super::state::{Shape, State};
use super::{Binding, bookkeeping, evolve, names, place, resolve, roles};
use crate::spec::{Detect, Setting};
use crate::{Field, Result, Spec};

impl Binding {
    /// Binds for a load. `target` is `None` if the load is to create it.
    pub fn new(
        spec: Spec,
        source: &[Field],
        target: Option<&[Field]>,
        state: &State,
    ) -> Result<Self> {
        let source = &names::rename_source_key(&spec, source)?;
        let Some(target) = target else {
            let mut binding = Self::bind(spec, source, None, Purpose::Load)?;
            binding.transition.is_new_shape = true;
            return resolve::with_log(binding, None);
        };
        let last = state
            .shape
            .clone()
            .map(|last| evolve::upgraded(last, &spec));
        let renamed = Renamed::follow(&spec, source, target, last.as_ref())?;
        renamed.refuse_reuse(&spec, source)?;
        let mut binding = Self::bind(spec, source, Some(&renamed), Purpose::Load)?;
        binding.horizon = state.horizon;
        binding.enter_era(renamed.last.as_ref(), state.newest);
        evolve::follow(&mut binding, source, renamed.last.as_ref())?;
        resolve::with_log(binding, last.as_ref())
    }

    /// Binds to a target alone, for work that has no source. It asks for no schema change.
    pub fn of_target(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        let last = last.cloned().map(|last| evolve::upgraded(last, &spec));
        // A spec may use a column's new name before any load has renamed it, or its old name afterwards.
        Renamed::follow(&spec, &[], target, last.as_ref())
            .and_then(|renamed| Self::inspect(spec.clone(), &renamed))
            .or_else(|error| Self::of_last_load(spec, target, last.as_ref()).map_err(|_| error))
    }

    /// Like [`Binding::of_target`], but keeps to the names of the last load.
    pub fn of_last_load(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        let last = last.cloned().map(|last| evolve::upgraded(last, &spec));
        let renamed = Renamed::as_known(&spec, target, last.as_ref());
        Self::inspect(spec, &renamed)
    }

    fn inspect(mut spec: Spec, renamed: &Renamed) -> Result<Self> {
        // A table that is yet to be taken over may lack the column that `detect` will go by.
        let stamp = match &spec.detect {
            Detect::Values => None,
            Detect::Time => spec.time.as_ref(),
            Detect::Hash(column) => Some(column),
        };
        if stamp.is_some_and(|name| matches!(names::find_field(name, &renamed.target), Ok(None))) {
            (spec.detect, spec.layout.row_hash) = (Detect::Values, Setting::Off);
        }
        let source = roles::implied_source(&spec, &renamed.target, renamed.last.as_ref());
        let mut binding = Self::bind(spec, &source, Some(renamed), Purpose::Inspect)?;
        if let Some(last) = renamed
            .last
            .as_ref()
            .filter(|it| it.input == binding.spec.input)
        {
            binding.set_eras(last.eras.clone());
        }
        resolve::with_log(binding, renamed.last.as_ref())
    }

    fn bind(
        spec: Spec,
        source: &[Field],
        target: Option<&Renamed>,
        purpose: Purpose,
    ) -> Result<Self> {
        let (fields, last) = (
            target.map(|it| &it.target[..]),
            target.and_then(|it| it.last.as_ref()),
        );
        let loaded = roles::assign(&spec, source, fields, last)?;
        let wanted = bookkeeping::surround(&spec, source, loaded)?;
        let columns = match fields {
            Some(fields) => place::in_target(&spec, wanted, fields, last, purpose)?,
            None => place::in_new_target(&spec, wanted)?,
        };
        let mut binding = resolve::positions(spec, source, columns)?;
        binding.renames = target.map(|it| it.renames.clone()).unwrap_or_default();
        binding.set_eras(vec![binding.first_era()]);
        Ok(binding)
    }
}
