//! One call of `link`, with the file that its spec came from.

use scd2_core::spec::LinkSpec;
use scd2_core::{Code, Result};
use scd2_pg_client::{Client, Record};

use crate::document::Document;

pub struct LinkJob {
    pub fact: String,
    pub target: String,
    pub spec: Document,
}

impl LinkJob {
    pub fn mistakes(&self) -> Vec<Record> {
        self.spec.records(&LinkSpec::mistakes(&self.spec.text))
    }

    pub fn require_sound(&self) -> Result<()> {
        (self.spec).refuse(Code::InvalidSpec, &LinkSpec::mistakes(&self.spec.text))
    }

    pub fn run(&self, client: &mut Client, rescan: bool) -> Result<Record> {
        client.link(&self.fact, &self.target, &self.spec.text, rescan)
    }
}
