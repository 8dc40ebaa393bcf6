//! The spec that reads a source.

use super::source::{FIRST_VALID_FROM, MARKER, OPEN_END, Source};
use super::story::{ATTRIBUTES, Detect, Input, Order, Role};

impl Source {
    fn markers(&self) -> String {
        if !self.setting.is_dialect {
            return format!("unchanged_marker: {MARKER}");
        }
        let loaded = (0..ATTRIBUTES).filter(|&it| self.roles()[it] != Role::Ignore);
        let entries =
            loaded.map(|it| format!("{}: {}", self.attributes[it].column.name, self.marker(it)));
        format!(
            "unchanged_markers: {{{}}}",
            Vec::from_iter(entries).join(", ")
        )
    }

    /// `former` are the hash columns that the target has had.
    pub fn spec(&self, former: &[String], fixes_first_start: bool) -> String {
        let (input, time) = (self.setting.input, &self.time.name);
        let mut lines = vec![
            format!("key: {}", self.key.name),
            "undo_loads: 999".to_owned(),
        ];
        lines.push(match input {
            Input::Snapshot => "input: snapshot".to_owned(),
            Input::DatedSnapshot => format!("time: {time}"),
            Input::Stacked => format!("input: stacked_snapshots\ntime: {time}"),
            Input::Changes => format!("input: changes\ntime: {time}\n{}", self.markers()),
            Input::Versions => format!("input: versions\ntime: {time}"),
            Input::Sightings => format!("input: sightings\ntime: {time}"),
        });
        let ending = if self.setting.tombstones {
            "tombstone"
        } else {
            "close"
        };
        if input == Input::Changes {
            let when = if self.setting.is_dialect {
                ", when: not_null"
            } else {
                ""
            };
            lines.push(format!("deleted: {{column: gone, as: {ending}{when}}}"));
        } else if self.closes_missing() {
            lines.push(format!("missing: {ending}\nmax_missing_fraction: 1"));
        }
        lines.extend(self.splices().then(|| "late: splice".to_owned()));
        let others = [
            (self.setting.order == Order::TieBreak, "tie_break: rank"),
            (
                self.setting.order == Order::Position,
                "position: [file, byte]",
            ),
            (self.is_scoped(), "scope: region"),
            (self.has_watermark(), "watermark: arrival"),
            (
                self.has_watermark() && self.setting.looks_back,
                "lookback: 2",
            ),
            (self.has_fixed(), "fixed: born"),
            (self.has_parent(), "parent: {column: boss_id, key: boss}"),
            (self.setting.keeps_revisions, "keep_revisions: all"),
            (self.options.fills, "new_columns: fill"),
        ];
        lines.extend(
            others
                .into_iter()
                .filter(|it| it.0)
                .map(|it| it.1.to_owned()),
        );
        let mut unused = former.to_vec();
        unused.extend(self.has_watermark().then(|| "arrival".to_owned()));
        lines.extend(match self.detect {
            Detect::Values => None,
            Detect::Time => Some("detect: time".to_owned()),
            Detect::Hash => Some(format!("detect: {{hash: {}}}", self.hash.name)),
        });
        for (list, role) in [
            ("overwrite", Role::Overwrite),
            ("overwrite_current", Role::OverwriteCurrent),
            ("untracked", Role::Untracked),
            ("ignore", Role::Ignore),
        ] {
            let listed = self.attributes.iter().filter(|it| it.role(input) == role);
            let exist = listed.filter(|it| it.is_in_source || it.column.stored.is_some());
            let names = exist
                .map(|it| &it.column.name)
                .chain(unused.iter().filter(|_| role == Role::Ignore));
            let names: Vec<_> = names.cloned().collect();
            lines.extend((!names.is_empty()).then(|| format!("{list}: [{}]", names.join(", "))));
        }
        let renames = self.columns().filter_map(|column| column.entry.as_ref());
        let renames: Vec<_> = renames.map(|(new, old)| format!("{new}: {old}")).collect();
        lines.extend((!renames.is_empty()).then(|| format!("renamed: {{{}}}", renames.join(", "))));

        let has_versions = input != Input::Sightings;
        lines.extend((self.setting.readers && has_versions).then(|| "readers: true".to_owned()));

        let first = &self.attributes[0];
        let follows = has_versions && first.role(input) != Role::Ignore;
        lines.extend(
            (self.options.latest && follows)
                .then(|| format!("latest: {{now: {}}}", first.column.name)),
        );
        lines.extend(
            (self.options.previous && follows)
                .then(|| format!("previous: {{was: {}}}", first.column.name)),
        );
        let layout = [
            (input == Input::Snapshot, "time_type: integer".to_owned()),
            (self.infers(), "is_inferred: true".to_owned()),
            (self.options.has_no_row_hash, "row_hash: false".to_owned()),
            (self.options.source_time, "source_time: copied".to_owned()),
            (
                self.options.open_end && self.has_intervals(),
                format!("open_end: {OPEN_END}"),
            ),
            (
                self.options.letter_flag && self.has_intervals(),
                "is_current: {column: flag, true_value: Y, false_value: N}".to_owned(),
            ),
            (
                self.setting.inclusive_end && self.has_intervals(),
                "inclusive_end: true".to_owned(),
            ),
            (
                fixes_first_start && self.has_intervals(),
                format!("first_valid_from: {FIRST_VALID_FROM}"),
            ),
        ];
        let layout: Vec<_> = layout
            .into_iter()
            .filter(|it| it.0)
            .map(|it| it.1)
            .collect();
        lines.push(format!("layout: {{{}}}", layout.join(", ")));
        lines.join("\n")
    }
}
