//! The items of an array literal.

/// Always quotes, which suits every type and keeps the text `NULL` apart from NULL.
pub fn push_array_item(item: Option<&str>, literal: &mut String) {
    let Some(item) = item else {
        return literal.push_str("NULL");
    };
    literal.push('"');
    for letter in item.chars() {
        if matches!(letter, '"' | '\\') {
            literal.push('\\');
        }
        literal.push(letter);
    }
    literal.push('"');
}
