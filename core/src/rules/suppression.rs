//! Keys that were erased, and that no load may bring back. Only their salted hashes are kept.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use crate::binding::Binding;
use crate::binding::state::State;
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

impl Suppressed {
    /// Fails if a key column's type has changed so that its values hash otherwise.
    pub fn new(binding: &Binding, state: &State, hashes: Vec<String>) -> Result<Self> {
        let hash_alike = |was: &SqlType, now: &SqlType| {
            std::mem::discriminant(was) == std::mem::discriminant(now)
                || (was.is_integer() && now.is_number())
                || ((was.is_integer() || was.is_text()) && now.is_text())
        };
        for &position in binding.key.iter().filter(|_| !hashes.is_empty()) {
            let (column, known) = (&binding.columns[position], binding.logged_name(position));
            let was =
                (state.shape.as_ref().zip(known)).and_then(|(shape, name)| shape.column(name));
            if let Some(was) = was.filter(|was| !hash_alike(&was.ty, &column.ty)) {
                let message = format!(
                    "key column \"{}\" cannot change from {} to {} while keys are suppressed",
                    column.name, was.ty, column.ty
                );
                let hint = "Lift each with scd2_erase(target, key, false), and suppress it again after the change.";
                return Err(Error::new(Code::SpecChanged, message).hint(hint));
            }
        }
        Ok(Self {
            salt: state.salt.clone().unwrap_or_default(),
            hashes: hashes.into_iter().collect(),
        })
    }

    #[inline]
    pub fn holds(&self, binding: &Binding, row: &[impl Cell]) -> bool {
        !self.hashes.is_empty() && self.hashes.contains(&hash_key(binding, &self.salt, row))
    }
}
