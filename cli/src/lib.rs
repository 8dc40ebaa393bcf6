//! The `scd2` command: it parses arguments, runs a job and prints the result.
//!
//! It is a library with one function, so that the Python wheel can ship the command without a second program.

#![forbid(unsafe_code)]

mod arguments;
mod commands;
mod output;

use std::ffi::OsString;

use clap::Parser;

use arguments::Arguments;
use output::{Status, Terminal};

/// Runs a command line, the program's name first, and gives its exit status.
pub fn main(words: Vec<OsString>) -> u8 {
    let terminal = Terminal::new(&words);
    let status = match Arguments::try_parse_from(words) {
        Ok(arguments) => {
            commands::run(arguments, &terminal).unwrap_or_else(|error| terminal.fail(&error))
        }
        Err(usage) if usage.use_stderr() => {
            terminal.say(usage.render().ansi().to_string().trim_end());
            Status::Usage
        }
        Err(help) => {
            drop(help.print());
            Status::Success
        }
    };
    terminal.pass_on_signal(status);
    status as u8
}
