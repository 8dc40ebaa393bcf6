//! How much the oracle checked, and how much it let pass.

use std::fmt;

#[derive(Clone, Copy, Debug, Default)]
pub struct Share {
    pub checked: u64,
    pub excused: u64,
}

impl Share {
    /// Counts an expectation, which is `None` where the rules leave the result open.
    pub fn count<T>(&mut self, expected: Option<T>) -> Option<T> {
        match expected {
            Some(_) => self.checked += 1,
            None => self.excused += 1,
        }
        expected
    }

    pub fn percent(self) -> u64 {
        100 * self.checked / (self.checked + self.excused).max(1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub stories: u64,
    /// Whether a key exists at a time.
    pub presences: Share,
    /// A tracked column's value at a time.
    pub tracked: Share,
    /// A version's value in a column that is overwritten or fixed.
    pub overwritten: Share,
    /// Rows for which a version had to start, or had not to.
    pub openings: u64,
    /// Values that a correction of a feed had to give.
    pub corrected: u64,
    /// Loads with a row that came after a correction, and is dated within or before it.
    pub undercuts: u64,
    /// Times that what the table said before was compared with a copy.
    pub earlier_states: u64,
    /// Loads that set rows aside.
    pub flawed_loads: u64,
}

impl Tally {
    /// Fails if the stories let so much pass that a fault could hide.
    pub fn must_be_thorough(&self) {
        let is_thorough = self.presences.percent() >= 95
            && self.tracked.percent() >= 85
            && self.overwritten.percent() >= 60
            && self.openings >= self.stories
            && self.earlier_states >= 10 * self.stories
            && self.flawed_loads >= self.stories
            && self.corrected > 0
            && self.undercuts > 0;
        assert!(is_thorough, "the oracle checked too little: {self}");
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} stories", self.stories)?;
        for (name, share) in [
            ("presences", self.presences),
            ("tracked values", self.tracked),
            ("overwritten values", self.overwritten),
        ] {
            let Share { checked, excused } = share;
            write!(f, "; {name}: {checked} checked, {excused} excused")?;
        }
        write!(
            f,
            "; {} openings; {} corrected values; {} loads under a correction; {} earlier states; {} loads with rejects",
            self.openings, self.corrected, self.undercuts, self.earlier_states, self.flawed_loads
        )
    }
}
