//! Settings that are well-formed alone but cannot work together.

use std::collections::BTreeMap;

use super::{
    Detect, Ending, Input, KeepRevisions, Late, Lookback, Missing, PerLoad, Setting, Spec, Strategy,
};
use crate::SqlType;
use crate::data::time::{Axis, Zone};

pub(super) struct Contradiction {
    /// The setting to blame, such as `track[1]`.
    pub path: String,
    pub message: String,
}

#[derive(Default)]
struct Contradictions(Vec<Contradiction>);

impl Contradictions {
    fn refuse(&mut self, path: &str, message: impl Into<String>) {
        self.0.push(Contradiction {
            path: path.to_owned(),
            message: message.into(),
        });
    }

    fn refuse_if(&mut self, condition: bool, path: &str, message: impl Into<String>) {
        if condition {
            self.refuse(path, message);
        }
    }
}

pub(super) fn contradictions(spec: &Spec) -> Vec<Contradiction> {
    let mut found = Contradictions::default();
    found.refuse_if(
        spec.key.is_empty(),
        "key",
        "\"key\" is required: name the business key's columns",
    );
    check_roles(spec, &mut found);
    check_renames(spec, &mut found);
    check_inputs(spec, &mut found);
    check_detection(spec, &mut found);
    check_splicing(spec, &mut found);
    check_order(spec, &mut found);
    check_values(spec, &mut found);
    check_sources(spec, &mut found);
    check_parent(spec, &mut found);
    check_bookkeeping(spec, &mut found);
    check_flags(spec, &mut found);
    check_layout_times(spec, &mut found);
    check_table_suffix(spec, &mut found);
    found.0
}

fn check_roles(spec: &Spec, found: &mut Contradictions) {
    let roles = spec.role_lists().map(|it| (it.setting, it.columns));
    let mut listed = BTreeMap::new();
    for (list, names) in [("key", spec.key.as_slice())].into_iter().chain(roles) {
        for (index, name) in names.iter().enumerate() {
            if let Some(earlier) = listed.insert(name, list) {
                let message = format!("column \"{name}\" is already listed under {earlier}");
                found.refuse(&format!("{list}[{index}]"), message);
            }
        }
    }
    found.refuse_if(
        spec.others.is_some() && spec.track.is_none() && spec.input != Input::Sightings,
        "others",
        "others needs track, since without it every unnamed column is tracked",
    );
}

fn check_renames(spec: &Spec, found: &mut Contradictions) {
    let mut renamed = BTreeMap::new();
    for (new, old) in &spec.renamed {
        let path = format!("renamed.{new}");
        let older = std::iter::successors(Some(old), |name| spec.renamed.get(*name));
        found.refuse_if(
            older.take(spec.renamed.len()).any(|name| name == new),
            &path,
            "names cannot be swapped; go through a free name, a load at a time",
        );
        if let Some(other) = renamed.insert(old, new) {
            let message = format!("column \"{old}\" is already renamed to \"{other}\"");
            found.refuse(&path, message);
        }
    }
}

/// Settings that only some inputs have a use for.
fn check_inputs(spec: &Spec, found: &mut Contradictions) {
    use Input::*;
    let layout = &spec.layout;
    let snapshots: &[Input] = &[Snapshot, StackedSnapshots];
    let timelines: &[Input] = &[Snapshot, StackedSnapshots, Changes];
    let versioned: &[Input] = &[Snapshot, StackedSnapshots, Changes, Versions];
    let mut only_for = |path: &str, is_used: bool, inputs: &[Input]| {
        if is_used && !inputs.contains(&spec.input) {
            let names: Vec<_> = inputs.iter().map(|input| input.name()).collect();
            let message = format!(
                "this {path} does not apply to input: {}; it is for {}",
                spec.input.name(),
                names.join(", ")
            );
            found.refuse(path, message);
        }
    };
    only_for("missing", spec.missing_ending().is_some(), snapshots);
    only_for("missing", spec.missing == Missing::Delete, &[Versions]);
    only_for(
        "scope",
        !spec.scope.is_empty(),
        &[Snapshot, StackedSnapshots, Versions],
    );
    only_for("deleted", spec.deleted.is_asked(), timelines);
    only_for("tie_break", !spec.tie_break.is_empty(), &[Changes]);
    only_for("position", !spec.position.is_empty(), &[Changes]);
    only_for(
        "unchanged_marker",
        spec.unchanged_marker.is_some(),
        &[Changes],
    );
    only_for(
        "unchanged_markers",
        !spec.unchanged_markers.is_empty(),
        &[Changes],
    );
    only_for("per_load", spec.per_load != PerLoad::All, &[Changes]);
    only_for(
        "max_changed_fraction",
        spec.max_changed_fraction.is_some(),
        versioned,
    );
    only_for("late", spec.late.is_some(), timelines);
    only_for("detect", spec.detect == Detect::Time, &[Snapshot, Changes]);
    only_for("detect", matches!(spec.detect, Detect::Hash(_)), versioned);
    only_for("sources", !spec.sources.is_empty(), &[Sightings]);
    only_for("time_range", spec.time_range.is_some(), &[Sightings]);
    only_for("track", spec.track.is_some(), versioned);
    only_for("overwrite", !spec.overwrite.is_empty(), versioned);
    only_for(
        "overwrite_current",
        !spec.overwrite_current.is_empty(),
        versioned,
    );
    only_for("fixed", !spec.fixed.is_empty(), versioned);
    only_for("previous", !spec.previous.is_empty(), versioned);
    only_for("latest", !spec.latest.is_empty(), versioned);
    only_for("parent", spec.parent.is_some(), versioned);
    only_for("layout.valid_to", layout.valid_to.is_asked(), versioned);
    only_for("layout.is_current", layout.is_current.is_asked(), versioned);
    only_for(
        "layout.expired_run_id",
        layout.expired_run_id.is_asked(),
        versioned,
    );
    only_for("layout.is_deleted", layout.is_deleted.is_asked(), timelines);
    only_for(
        "layout.is_inferred",
        layout.is_inferred.is_asked(),
        timelines,
    );
    only_for("readers", spec.readers.is_asked(), versioned);
    only_for(
        "layout.first_valid_from",
        layout.first_valid_from.is_some(),
        timelines,
    );
    only_for(
        "layout.record_source",
        layout.record_source.is_asked(),
        &[Sightings],
    );
    only_for(
        "layout.source_name",
        layout.source_name.is_asked(),
        &[Sightings],
    );
    only_for(
        "layout.table_suffix",
        layout.table_suffix.is_some(),
        &[Changes],
    );
    found.refuse_if(
        spec.time.is_none() && !matches!(spec.input, Snapshot | Changes),
        "time",
        format!(
            "input: {} needs time, the column that dates each row",
            spec.input.name()
        ),
    );
}

/// How changes and deletions are recognised.
fn check_detection(spec: &Spec, found: &mut Contradictions) {
    found.refuse_if(
        spec.detect == Detect::Time && spec.time.is_none(),
        "detect",
        "detect: time needs time, the column that dates each row",
    );
    found.refuse_if(
        spec.rehash && !matches!(spec.detect, Detect::Hash(_)),
        "rehash",
        "rehash needs detect: {hash: column}",
    );
    found.refuse_if(
        spec.deleted == Setting::On,
        "deleted",
        "name the column that marks a deletion",
    );
    found.refuse_if(
        spec.deleted
            .given()
            .is_some_and(|it| it.value.is_some() && it.when.is_some()),
        "deleted.when",
        "give either the value that marks a deletion, or when: not_null",
    );
}

fn check_splicing(spec: &Spec, found: &mut Contradictions) {
    let splices = spec.late() == Late::Splice;
    found.refuse_if(
        splices && spec.per_load == PerLoad::Latest,
        "per_load",
        "per_load: latest cannot go with late: splice, the default for changes; set late to skip or error",
    );
    found.refuse_if(
        splices && spec.input == Input::Snapshot && !spec.can_splice_snapshots(),
        "late",
        "splicing a snapshot needs missing: close or tombstone, and no scope or time",
    );
    found.refuse_if(
        splices && spec.input == Input::StackedSnapshots && !spec.can_splice_snapshots(),
        "late",
        "splicing snapshots needs missing: close or tombstone, and no scope",
    );
}

/// Which rows are read, and in what order.
fn check_order(spec: &Spec, found: &mut Contradictions) {
    found.refuse_if(
        spec.watermark.is_some()
            && spec.missing != Missing::Keep
            && spec.input != Input::StackedSnapshots,
        "watermark",
        "a watermark hides old rows, which would all count as missing; it needs missing: keep",
    );
    found.refuse_if(
        !spec.position.is_empty() && !spec.tie_break.is_empty(),
        "position",
        "give either position, which orders all of a key's rows, or tie_break, which orders those of one time",
    );
    found.refuse_if(
        !spec.position.is_empty() && spec.detect == Detect::Time,
        "detect",
        "under position, a changed row may have the time of an earlier one; it needs detect: values or a hash",
    );
    found.refuse_if(
        spec.lookback.is_some() && spec.watermark.is_none(),
        "lookback",
        "lookback needs watermark, the column to look back in",
    );
}

/// Values that their types alone do not rule out.
fn check_values(spec: &Spec, found: &mut Contradictions) {
    found.refuse_if(
        (spec.lookback.as_deref()).is_some_and(|text| Lookback::parse(text).is_none()),
        "lookback",
        "expected a number such as 1000, or a span in days or less such as 2 hours",
    );
    found.refuse_if(
        (spec.keep_revisions.as_deref()).is_some_and(|text| KeepRevisions::parse(text).is_none()),
        "keep_revisions",
        "expected all, or an age such as 400 days or 7 years",
    );
    for (path, share) in [
        ("max_missing_fraction", spec.max_missing_fraction),
        ("max_changed_fraction", spec.max_changed_fraction),
    ] {
        let is_no_share = share.is_some_and(|share| !(0.0..=1.0).contains(&share));
        found.refuse_if(
            is_no_share,
            path,
            "expected a share from 0 to 1, such as 0.2",
        );
    }
    found.refuse_if(
        Zone::named(spec.zone_name()).is_none(),
        "time_zone",
        format!(
            "unknown time zone \"{}\"; use a name such as UTC or Europe/Oslo",
            spec.zone_name()
        ),
    );
    let mut readers =
        (spec.readers.given().into_iter()).flat_map(|it| [&it.current, &it.as_of, &it.known_at]);
    found.refuse_if(
        readers.any(|name| name.as_ref().is_some_and(|it| it.trim().is_empty())),
        "readers",
        "write true, false, or {current: NAME, as_of: NAME, known_at: NAME}",
    );
}

fn key_size(spec: &Spec) -> String {
    format!("expected {} column(s), as in key", spec.key.len())
}

fn check_sources(spec: &Spec, found: &mut Contradictions) {
    for (index, source) in spec.sources.iter().enumerate() {
        let mismatched = !source.key.is_empty() && source.key.len() != spec.key.len();
        found.refuse_if(mismatched, &format!("sources[{index}].key"), key_size(spec));
        let repeated = spec.sources[..index]
            .iter()
            .any(|it| (&it.name, &it.key) == (&source.name, &source.key));
        found.refuse_if(
            repeated,
            &format!("sources[{index}].name"),
            "this source is already listed",
        );
    }
}

fn check_parent(spec: &Spec, found: &mut Contradictions) {
    if let Some(parent) = &spec.parent {
        found.refuse_if(
            parent.key.len() != spec.key.len(),
            "parent.key",
            key_size(spec),
        );
        found.refuse_if(
            spec.layout.version_id.is_off(),
            "parent",
            "parent needs layout.version_id to point at",
        );
    }
}

/// Bookkeeping columns that other settings need.
fn check_bookkeeping(spec: &Spec, found: &mut Contradictions) {
    let layout = &spec.layout;
    let has_no_end = layout.valid_to.is_off() || layout.table_suffix.is_some();
    found.refuse_if(
        layout.valid_from.is_off(),
        "layout.valid_from",
        "valid_from cannot be left out",
    );
    found.refuse_if(
        has_no_end && spec.can_end(Ending::Close),
        "layout.valid_to",
        "closing a key needs a stored valid_to; keep that column, or use tombstones",
    );
    found.refuse_if(
        layout.is_deleted.is_off() && spec.can_end(Ending::Tombstone),
        "layout.is_deleted",
        "tombstones need a column that marks them",
    );
    found.refuse_if(
        layout.sequence().is_some() && layout.strategy() != Strategy::Sequence,
        "layout.version_id.sequence",
        "a sequence needs strategy: sequence",
    );
}

fn check_flags(spec: &Spec, found: &mut Contradictions) {
    let layout = &spec.layout;
    for (path, flag) in [
        ("layout.is_current", &layout.is_current),
        ("layout.is_deleted", &layout.is_deleted),
        ("layout.is_inferred", &layout.is_inferred),
    ] {
        let alike = flag
            .given()
            .map(|flag| flag.values())
            .is_some_and(|it| Some(it.yes) == it.no);
        found.refuse_if(alike, path, "true_value and false_value must differ");
    }
}

fn check_layout_times(spec: &Spec, found: &mut Contradictions) {
    let layout = &spec.layout;
    if let Some(name) = &layout.time_type {
        let unusable = Axis::of(&SqlType::parse(name)).is_none();
        found.refuse_if(
            unusable,
            "layout.time_type",
            "expected date, timestamp, timestamptz, integer or bigint",
        );
    }
    for (path, text) in [
        ("layout.open_end", &layout.open_end),
        ("layout.first_valid_from", &layout.first_valid_from),
    ] {
        if let Some(text) = text
            && Axis::INTEGER.parse(text, &Zone::UTC).is_err()
            && let Err(error) = Axis::TIMESTAMP.parse(text, &Zone::UTC)
        {
            found.refuse(path, format!("{}; write it as 9999-12-31", error.message));
        }
    }
}

fn check_table_suffix(spec: &Spec, found: &mut Contradictions) {
    let layout = &spec.layout;
    if let Some(suffix) = &layout.table_suffix {
        found.refuse_if(
            layout.is_inferred.is_asked(),
            "layout.is_inferred",
            "an inferred member needs a start of its own, which table_suffix does not store",
        );
        found.refuse_if(
            suffix.is_empty(),
            "layout.table_suffix",
            "the suffix cannot be empty",
        );
        found.refuse_if(
            spec.time.is_none()
                || layout.open_end.is_some()
                || layout.first_valid_from.is_some()
                || layout.inclusive_end,
            "layout.table_suffix",
            "table_suffix needs time, and no open_end, first_valid_from or inclusive_end",
        );
    }
}

impl Spec {
    pub(crate) fn can_splice_snapshots(&self) -> bool {
        self.missing_ending().is_some()
            && self.scope.is_empty()
            && (self.time.is_none() || self.input == Input::StackedSnapshots)
    }
}

impl Input {
    pub fn name(self) -> &'static str {
        match self {
            Self::Snapshot => "snapshot",
            Self::StackedSnapshots => "stacked_snapshots",
            Self::Changes => "changes",
            Self::Versions => "versions",
            Self::Sightings => "sightings",
        }
    }
}
