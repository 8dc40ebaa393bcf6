//! What a caller asks for.

/// A follower is known by the schema that it fills.
#[derive(Clone, Debug)]
pub struct Place {
    /// The history's connection, as `psql` takes it.
    pub db: String,
    /// The tables' connection, if that is another.
    pub source_db: Option<String>,
    /// The history's schema, as SQL would name it.
    pub into: String,
}

impl Place {
    pub(crate) fn source(&self) -> &str {
        self.source_db.as_deref().unwrap_or(&self.db)
    }
}

#[derive(Clone, Debug)]
pub struct Wanted {
    /// As SQL would name it.
    pub table: String,
    /// Without it, the table keeps the one that it has.
    pub spec: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Follow {
    pub place: Place,
    /// Those that are followed already need not be among them.
    pub tables: Vec<Wanted>,
    /// It ends once it has stored what was committed before it began.
    pub once: bool,
    /// In bytes.
    pub memory: usize,
}

#[derive(Clone, Debug)]
pub struct Unfollow {
    pub place: Place,
    /// With none, all of them.
    pub tables: Vec<String>,
    /// The source is not touched: it is gone, or the slot is another history's.
    pub leave_slot: bool,
}
