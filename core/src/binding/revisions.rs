//! The columns that a revision has beside those of the row that it is about.

use super::{Binding, Column, Role};
use crate::{Code, Error, Result, SqlType};

/// They come last in [`Binding::columns`], past [`Binding::row_width`], so that no other row has cells for them.
#[derive(Clone, Copy, Debug, Default)]
pub struct RevisionColumns {
    /// The batch that wrote it.
    pub batch: usize,
    /// Counts the batch's revisions, from 1.
    pub number: usize,
    /// The start of the row that the batch left, if it left one.
    pub start: usize,
    pub fingerprint: usize,
    pub action: usize,
}

impl RevisionColumns {
    /// Begins the name of each.
    pub const PREFIX: &str = "scd2_revision_";

    pub fn all(self) -> [usize; 5] {
        [
            self.batch,
            self.number,
            self.start,
            self.fingerprint,
            self.action,
        ]
    }
}

pub(super) fn with_revisions(mut binding: Binding) -> Result<Binding> {
    let mut names = binding.columns.iter().map(|it| &it.name);
    if let Some(name) = names.find(|it| it.starts_with(RevisionColumns::PREFIX)) {
        let message = format!("the name \"{name}\" is kept for the revisions' own columns");
        return Err(Error::new(Code::AmbiguousColumn, message).hint("Rename the column."));
    }
    let start_type = binding.columns[binding.marks.valid_from].ty.clone();
    let mut add = |name: &str, ty| {
        let name = format!("{}{name}", RevisionColumns::PREFIX);
        binding.columns.push(Column::new(&name, ty, Role::Event));
        binding.columns.len() - 1
    };
    binding.revision_columns = RevisionColumns {
        batch: add("batch", SqlType::Integer),
        number: add("number", SqlType::Integer),
        start: add("start", start_type),
        fingerprint: add("fingerprint", SqlType::Integer),
        action: add("action", SqlType::SmallInt),
    };
    Ok(binding)
}

impl Binding {
    /// How many cells a source row, a version or a logged row has.
    #[inline]
    pub fn row_width(&self) -> usize {
        self.revision_columns.batch
    }

    /// How many cells a row needs, to hold these columns.
    #[inline]
    pub fn width_for(&self, columns: &[usize]) -> usize {
        match columns.iter().any(|&it| it >= self.row_width()) {
            true => self.columns.len(),
            false => self.row_width(),
        }
    }

    pub fn own_names(&self) -> Vec<String> {
        self.columns.iter().map(|it| it.name.clone()).collect()
    }

    /// The name that each column has in the companions, or is about to get there.
    pub fn known_names(&self) -> Vec<String> {
        let known = |(position, column): (usize, &Column)| {
            self.logged_name(position)
                .unwrap_or(&column.name)
                .to_owned()
        };
        self.columns.iter().enumerate().map(known).collect()
    }

    /// The columns that the timeline rests on, which a trigger must leave as they are written.
    pub fn essential(&self) -> Vec<usize> {
        let is_essential = |column: &usize| match self.columns[*column].role {
            Role::Key
            | Role::VersionId
            | Role::ValidFrom
            | Role::ValidTo
            | Role::IsCurrent
            | Role::IsDeleted
            | Role::IsInferred
            | Role::RowHash => true,
            _ => self.compared.contains(column) || *column == self.marks.valid_from,
        };
        self.managed.iter().copied().filter(is_essential).collect()
    }
}
