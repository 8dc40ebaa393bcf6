//! The kinds of row in a dimension's list of loads.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadKind {
    Apply,
    Repair,
    Correct,
    Infer,
    Prune,
    Erase,
}

impl LoadKind {
    const NAMES: [(Self, &str); 6] = [
        (Self::Apply, "apply"),
        (Self::Repair, "repair"),
        (Self::Correct, "correct"),
        (Self::Infer, "infer"),
        (Self::Prune, "prune"),
        (Self::Erase, "erase"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn named(name: &str) -> Option<Self> {
        Some(Self::NAMES.into_iter().find(|it| it.1 == name)?.0)
    }
}
