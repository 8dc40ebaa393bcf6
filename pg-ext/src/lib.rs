//! The extension: the engine and its Postgres store, over a session inside the server.
//!
//! `sql/` declares the functions, [`functions`] reads their arguments, and only [`pg`] touches Postgres's C API.

#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod exports;
mod functions;
#[allow(unsafe_code)]
mod pg;
