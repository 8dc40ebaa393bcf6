//! The steps from a spec and some columns to a binding.

use super::column::Purpose;
use super::rename::Renamed;
use super::revisions::with_revisions;
use super::state::{Shape, State};
use super::{
    Binding, SourceColumns, Transition, bookkeeping, evolve, lacking, log, names, place, resolve,
    roles,
};
use crate::spec::{Detect, Setting};
use crate::{Field, Result, Spec};

impl Binding {
    /// Binds for a load. `target` is `None` if the load is to create it.
    ///
    /// Fails if the spec names a column that the source lacks, or asks for what the stored history cannot follow.
    ///
    /// ```
    /// use scd2_core::binding::Binding;
    /// use scd2_core::{Field, Spec, SqlType};
    ///
    /// let source = vec![Field::new("id", SqlType::BigInt), Field::new("city", SqlType::Text)];
    /// let binding = Binding::new(Spec::parse("key: id")?, source.into(), None, &Default::default())?;
    /// assert_eq!(binding.names(&binding.compared), ["city"]);
    /// # Ok::<(), scd2_core::Error>(())
    /// ```
    pub fn new(
        spec: Spec,
        source: SourceColumns,
        target: Option<&[Field]>,
        state: &State,
    ) -> Result<Self> {
        let mut source = SourceColumns {
            fields: names::rename_source_key(&spec, &source.fields)?,
            ..source
        };
        let follow = |target| Renamed::follow(&spec, &source.fields, target, state.shape.as_ref());
        let renamed = target.map(follow).transpose()?;
        (renamed.iter()).try_for_each(|it| it.refuse_reuse(&spec, &source.fields))?;
        let lacking = lacking::complete(&spec, &mut source, renamed.as_ref(), state);
        let mut binding = Self::bind(spec, &source.fields, renamed.as_ref(), Purpose::Load)?;
        binding.lacking = lacking;
        let Some(Renamed { last, .. }) = renamed else {
            binding.continue_lineage(None, None);
            binding.transition = Transition {
                is_new_shape: true,
                ..Transition::default()
            };
            return log::with_log(binding, None).and_then(with_revisions);
        };
        (binding.horizon, binding.early_starts) = (state.horizon, state.early_starts.clone());
        binding.continue_lineage(last.as_ref(), state.newest);
        evolve::follow(&mut binding, &source.fields, last.as_ref())?;
        log::with_log(binding, last.as_ref()).and_then(with_revisions)
    }

    /// Binds to a target alone, for work that has no source. It asks for no schema change.
    pub fn of_target(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        // A spec may use a column's new name before any load has renamed it, or its old name afterwards.
        Renamed::follow(&spec, &[], target, last)
            .and_then(|renamed| Self::inspect(spec.clone(), &renamed))
            .or_else(|error| Self::of_last_load(spec, target, last).map_err(|_| error))
    }

    /// Like [`Binding::of_target`], but keeps to the names of the last load.
    pub fn of_last_load(spec: Spec, target: &[Field], last: Option<&Shape>) -> Result<Self> {
        let renamed = Renamed::as_known(&spec, target, last);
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
            binding.lineage = last.lineage.clone();
        }
        log::with_log(binding, renamed.last.as_ref()).and_then(with_revisions)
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
        Ok(binding)
    }
}
