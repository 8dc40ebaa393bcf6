//! `scd2 follow`, as an ordinary role on real servers.

mod faults;
mod migrations;
mod model;
mod running;
mod scene;
mod tables;
