//! All of scd2 over an ordinary connection.
