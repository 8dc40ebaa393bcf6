//! Files and Arrow streams, as readers for a load.

#![forbid(unsafe_code)]
