//! Keys that were erased, and that no load may bring back. Only their salted hashes are kept.

use std::collections::HashSet;
use std::mem::discriminant;

use sha2::{Digest, Sha256};

use crate::binding::state::{HashedColumn, Shape, State};
use crate::binding::{Binding, Role};
use crate::data::canonical::{self, Tag};
use crate::data::row::Cell;
use crate::{Code, Error, Result, SqlType};

#[derive(Debug, Default)]
pub struct Suppressed {
    salt: String,
    hashes: HashSet<String>,
}

/// The format is frozen. A whole number is hashed as its digits, so that its column can become text.
pub fn hash_key(binding: &Binding, salt: &str, row: &[impl Cell]) -> String {
    let (mut key, mut bytes) = (binding.key.clone(), salt.as_bytes().to_vec());
    key.sort_unstable();
    for value in key.into_iter().map(|column| row[column].canonical()) {
        match canonical::as_i64(value, Tag::Integer) {
            Some(whole) => {
                canonical::put_sized(&mut bytes, Tag::Text, whole.to_string().as_bytes())
            }
            None => bytes.extend_from_slice(value),
        }
    }
    hex::encode(Sha256::digest(bytes))
}

/// The key's columns, in the order in which they are hashed.
pub fn describe_key(binding: &Binding) -> Vec<HashedColumn> {
    loaded_key(&binding.shape())
}

/// The same, as a load found them.
fn loaded_key(shape: &Shape) -> Vec<HashedColumn> {
    let columns = shape.columns.iter();
    let key = columns.filter(|it| it.role != Role::Input && shape.key.contains(&it.name));
    key.map(|it| HashedColumn {
        name: it.name.clone(),
        ty: it.ty.clone(),
        labels: it.labels.clone(),
    })
    .collect()
}

/// The key that was hashed, under the names of the last load. Empty if nothing tells.
fn hashed_key(state: &State) -> Vec<HashedColumn> {
    let loaded = state.shape.as_ref().map(loaded_key).unwrap_or_default();
    if state.hashed_key.is_empty() {
        return loaded;
    }
    let mut key = state.hashed_key.clone();
    for (column, loaded) in key.iter_mut().zip(loaded) {
        column.name = loaded.name;
    }
    key
}

/// Has a state go on with the suppressed keys of one that it replaces, in an undo or as a new table's.
pub fn inherit(state: &mut State, replaced: &State) {
    if replaced.salt.is_some() {
        state.salt.clone_from(&replaced.salt);
        state.hashed_key = hashed_key(replaced);
    }
}

/// Fails if the key has changed so that a suppressed one could hash otherwise.
pub fn require_same_key(binding: &Binding, state: &State) -> Result<()> {
    let (was, now) = (hashed_key(state), describe_key(binding));
    // Under a shape the binding has seen to it that the key is the same, whatever it is called.
    let is_same_column = |(was, now): (&HashedColumn, &HashedColumn)| {
        let mut renamed = binding.spec.renamed.iter();
        state.shape.is_some()
            || was.name.eq_ignore_ascii_case(&now.name)
            || renamed.any(|(new, old)| {
                new.eq_ignore_ascii_case(&now.name) && old.eq_ignore_ascii_case(&was.name)
            })
    };
    let has_same_columns = was.len() == now.len() && was.iter().zip(&now).all(is_same_column);
    if !was.is_empty() && !has_same_columns {
        return refuse_columns(&was, &now);
    }
    let loaded = state.shape.as_ref().map(loaded_key).unwrap_or_default();
    for (position, (was, now)) in was.iter().zip(&now).enumerate() {
        // On its way through a third type, 1 may have become "1.00".
        let between = loaded.get(position).filter(|_| was.ty != now.ty);
        if let Some(was) = [was]
            .into_iter()
            .chain(between)
            .find(|it| !hash_alike(it, now))
        {
            return refuse(
                format!(
                    "key column \"{}\" cannot change from {} to {}",
                    now.name, was.ty, now.ty
                ),
                "Keep its type.",
            );
        }
        let mut labels = now.labels.iter();
        if let Some(label) = was.labels.iter().find(|&old| !labels.any(|it| it == old)) {
            return refuse(
                format!(
                    "label \"{label}\" of key column \"{}\" cannot be renamed or moved",
                    now.name
                ),
                "Put it back as it was.",
            );
        }
    }
    Ok(())
}

/// Fails if a table that is to [`inherit`] suppressed keys has been loaded under other key columns.
pub fn require_same_loaded_key(state: &State, replaced: &State) -> Result<()> {
    let (was, Some(now)) = (hashed_key(replaced), state.shape.as_ref().map(loaded_key)) else {
        return Ok(());
    };
    match was.is_empty() || names(&was).eq_ignore_ascii_case(&names(&now)) {
        true => Ok(()),
        false => refuse_columns(&was, &now),
    }
}

fn names(key: &[HashedColumn]) -> String {
    Vec::from_iter(key.iter().map(|it| it.name.as_str())).join(", ")
}

fn refuse_columns(was: &[HashedColumn], now: &[HashedColumn]) -> Result<()> {
    refuse(
        format!(
            "the key cannot change from ({}) to ({})",
            names(was),
            names(now)
        ),
        "Keep its columns and their order, and list one that only has a new name under renamed.",
    )
}

fn refuse(change: String, remedy: &str) -> Result<()> {
    let hint = format!(
        "{remedy} Or empty the target's __scd2_erased table, and suppress each key again after the change."
    );
    Err(Error::new(
        Code::SpecChanged,
        format!("{change} while keys are suppressed"),
    )
    .hint(hint))
}

/// Whether every value of the one type has the same hash in the other. An enum's labels are left to the caller.
fn hash_alike(was: &HashedColumn, now: &HashedColumn) -> bool {
    let (is_enum, was, now) = (!was.labels.is_empty(), &was.ty, &now.ty);
    match (was, now) {
        // An enum may have been renamed, or moved to another schema.
        (SqlType::Other(_), SqlType::Other(_)) => was == now || is_enum,
        _ if was.is_integer() => now.is_number() || now.is_text(),
        _ if was.is_text() => now.is_text(),
        _ => discriminant(was) == discriminant(now) && now.holds(was),
    }
}

impl Suppressed {
    /// Fails if there are hashes, and the key has changed so that they could miss.
    pub fn new(binding: &Binding, state: &State, hashes: Vec<String>) -> Result<Self> {
        if !hashes.is_empty() {
            require_same_key(binding, state)?;
        }
        Ok(Self {
            salt: state.salt.clone().unwrap_or_default(),
            hashes: hashes.into_iter().collect(),
        })
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.hashes.is_empty()
    }

    pub fn holds(&self, binding: &Binding, row: &[impl Cell]) -> bool {
        !self.hashes.is_empty() && self.hashes.contains(&hash_key(binding, &self.salt, row))
    }
}
