//! Finding the watermarks of sightings that are taken over, among the stored rows.

use super::Load;
use crate::Result;
use crate::data::canonical;
use crate::data::row::Cell;
use crate::rules::context::Context;
use crate::rules::host::Host;
use crate::rules::timeline::sightings::stage_name;
use crate::spec::Input;

impl Load<'_> {
    /// Whether the marks are to be found among the stored rows, as for sightings that are taken over.
    pub fn seeds_watermarks(&self) -> bool {
        self.binding.spec.input == Input::Sightings
            && self.binding.is_watermark_the_time()
            && self.state.watermarks.is_empty()
    }

    /// Raises the mark of the source that a stored sighting came from.
    pub fn seed_watermark<H: Host>(&mut self, cx: &Context<'_, H>, row: &[H::Cell]) -> Result<()> {
        let (binding, marks) = (self.binding, &self.binding.marks);
        let time = cx.start(row).filter(|it| binding.time_range.contains(it));
        let (Some(time), false) = (
            time,
            self.is_ahead_of_clock(row[marks.valid_from].canonical()),
        ) else {
            return Ok(());
        };
        let text = |column: Option<usize>| canonical::as_text(row[column?].canonical());
        let is_from = |&source: &usize| match text(marks.source_name) {
            _ if self.source_names.len() == 1 => true,
            Some(stage) => stage == stage_name(&self.source_names[source]),
            None => binding
                .spec
                .sources
                .get(source)
                .into_iter()
                .flat_map(|it| &it.record_source)
                .any(|own| Some(own.as_str()) == text(marks.record_source)),
        };
        let sources = Vec::from_iter((0..self.source_names.len()).filter(is_from));
        // A row that several sources could have brought says nothing certain about any of them.
        if let [source] = sources[..] {
            let name = binding.watermark_name(source);
            let mark = self
                .state
                .watermarks
                .get(&name)
                .map(|mark| binding.axis.parse(mark, &binding.zone))
                .transpose()?;
            if mark < Some(time) {
                self.state.watermarks.insert(name, cx.show_time(time));
            }
        }
        Ok(())
    }
}
