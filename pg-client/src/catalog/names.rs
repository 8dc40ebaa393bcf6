//! A relation's name as a function's argument spells it.

use scd2_core::{Code, Error, Result};

/// The parts between the dots, as `regclass` reads them: at least one. The server cuts them, in its own encoding.
pub(super) fn split(text: &str) -> Result<Vec<String>> {
    let invalid =
        || Error::new(Code::DatabaseError, "invalid name syntax").sqlstate("42602".to_owned());
    let (mut parts, mut letters) = (Vec::new(), text.chars().peekable());
    loop {
        let mut part = String::new();
        while letters.next_if(char::is_ascii_whitespace).is_some() {}
        if letters.next_if_eq(&'"').is_some() {
            loop {
                match letters.next().ok_or_else(invalid)? {
                    '"' if letters.next_if_eq(&'"').is_none() => break,
                    letter => part.push(letter),
                }
            }
        } else {
            let bare = std::iter::from_fn(|| {
                letters.next_if(|it| *it != '.' && !it.is_ascii_whitespace())
            });
            part.extend(bare.map(|it| it.to_ascii_lowercase()));
        }
        parts.push(Some(part).filter(|it| !it.is_empty()).ok_or_else(invalid)?);
        match letters.find(|it| !it.is_ascii_whitespace()) {
            Some('.') => {}
            Some(_) => return Err(invalid()),
            None => return Ok(parts),
        }
    }
}
