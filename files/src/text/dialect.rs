//! How a delimited file marks its cells.

use scd2_core::{Code, Error, Result};

use crate::options::{Options, Quote};
use crate::table::COPY_NULL;

#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    pub quote: Option<u8>,
    /// The caller has said what the quote is, so a quoted cell may hold anything.
    pub trusts_quotes: bool,
    pub escape: Option<u8>,
    /// Backslashes escape and quotes mean nothing, as in the text format of `COPY`.
    pub is_copy_text: bool,
    /// A space after the delimiter belongs to it, as the header shows.
    pub is_spaced: bool,
    /// Spaces pad the cells, and lines of dashes are rules, as in psql's and Markdown's tables.
    pub is_aligned: bool,
}

impl Dialect {
    pub fn new(delimiter: u8, options: &Options) -> Result<Self> {
        let is_copy_text = delimiter == b'\t'
            && options.null.as_deref() == Some(COPY_NULL)
            && options.quote.is_none()
            && options.escape.is_none();
        let quote = match options.quote {
            Some(Quote::By(quote)) => Some(quote.0),
            None if !is_copy_text => Some(b'"'),
            _ => None,
        };
        // A quote that escapes itself is the default.
        let escape = options
            .escape
            .map(|it| it.0)
            .filter(|it| Some(*it) != quote);
        if [quote, escape].contains(&Some(delimiter)) {
            let message = format!(
                "{:?} cannot be a delimiter, since it quotes or escapes",
                char::from(delimiter)
            );
            return Err(Error::new(Code::InvalidArgument, message));
        }
        Ok(Self {
            delimiter,
            quote,
            trusts_quotes: options.quote.is_some(),
            escape: if is_copy_text { Some(b'\\') } else { escape },
            is_copy_text,
            is_spaced: false,
            is_aligned: false,
        })
    }
}
