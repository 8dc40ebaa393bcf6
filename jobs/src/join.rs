//! One call of `join`, with the file that its spec came from.

use scd2_core::spec::JoinSpec;
use scd2_core::{Code, Result};
use scd2_pg_client::{Client, Record};

use crate::document::Document;

pub struct JoinJob {
    pub view: String,
    pub spec: Document,
}

impl JoinJob {
    pub fn mistakes(&self) -> Vec<Record> {
        self.spec.records(&JoinSpec::mistakes(&self.spec.text))
    }

    pub fn require_sound(&self) -> Result<()> {
        (self.spec).refuse(Code::InvalidSpec, &JoinSpec::mistakes(&self.spec.text))
    }

    pub fn run(&self, client: &mut Client) -> Result<()> {
        client.join(&self.view, &self.spec.text)
    }
}
