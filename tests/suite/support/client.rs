//! The engine over a connection, as the command and the Python package run it.

use std::sync::{Arc, Mutex};

use scd2_pg_client::{Client, Observer};

#[derive(Default)]
pub struct Warnings(Mutex<Vec<String>>);

impl Warnings {
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

impl Observer for Warnings {
    fn warn(&self, message: &str) {
        self.0.lock().unwrap().push(message.to_owned());
    }
}

/// `settings` are as in `-c TimeZone=UTC`.
#[track_caller]
pub fn client(url: &str, settings: &str) -> (Client, Arc<Warnings>) {
    let options = String::from_iter(settings.bytes().map(|byte| format!("%{byte:02x}")));
    let warnings = Arc::new(Warnings::default());
    let client = Client::connect(
        &format!("{url}?options={options}"),
        warnings.clone(),
        || None,
    );
    (client.unwrap(), warnings)
}
