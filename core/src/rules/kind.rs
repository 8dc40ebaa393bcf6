//! The kinds of row in a dimension's list of loads.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    Apply,
    Repair,
    Correct,
    Infer,
    Prune,
    Erase,
    /// A live table's changes, since the dimension's last load of another kind.
    Follow,
    Retract,
    Reinstate,
}

impl LoadKind {
    const NAMES: [(Self, &str); 9] = [
        (Self::Apply, "apply"),
        (Self::Repair, "repair"),
        (Self::Correct, "correct"),
        (Self::Infer, "infer"),
        (Self::Prune, "prune"),
        (Self::Erase, "erase"),
        (Self::Follow, "follow"),
        (Self::Retract, "retract"),
        (Self::Reinstate, "reinstate"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        Some(Self::NAMES.into_iter().find(|it| it.1 == name)?.0)
    }
}
