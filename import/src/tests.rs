use super::import_spec;
use super::manifest::Manifest;
use scd2_core::spec::{Detect, Missing, Others};
use scd2_core::{Code, Spec};

fn spec(tool: &str, config: &str) -> Spec {
    Spec::parse(&import_spec(tool, config).unwrap()).unwrap()
}

const DBT: &str = "unique_key: id\nstrategy: check\ncheck_cols: all\n";

#[test]
fn a_dbt_snapshot_reads_the_same_however_it_is_pasted() {
    let expected = r#"key: id
track: [status, total]
others: untracked
missing: close
layout:
  version_id: {column: dbt_scd_id, strategy: md5}
  source_time: dbt_updated_at
  valid_from: dbt_valid_from
  valid_to: dbt_valid_to
  time_type: timestamp
  is_current: false
  row_hash: false
  order: ["*", dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to]
"#;
    for config in [
        "unique_key: id\nstrategy: check\ncheck_cols: [status, total]\nhard_deletes: invalidate",
        "+unique_key: [ID]\r\n+strategy: check\r\n+check_cols: [id, status, total, Total]\r\n+invalidate_hard_deletes: yes",
        "{'unique_key': 'id', 'strategy': 'check', 'check_cols': ['status', 'total',], 'updated_at': None,
          'invalidate_hard_deletes': True, 'target_schema': 'snapshots', 'tags': ['daily']}",
        "version: 2
snapshots:
  - name: orders_snapshot
    relation: source('shop', 'orders')
    config:
      meta: {owner: sales}
      unique_key: id
      strategy: check
      check_cols: [status, total]
      hard_deletes: invalidate",
    ] {
        assert_eq!(import_spec("dbt", config).unwrap(), expected, "{config}");
    }
}

#[test]
fn a_project_file_hands_its_settings_down() {
    let expected = import_spec("dbt", &format!("{DBT}hard_deletes: invalidate")).unwrap();
    let project = |folders: &str| {
        format!(
            "name: shop\nprofile: shop\nmodels: {{shop: {{+unique_key: no}}}}\nsnapshots:\n  shop:\n    +hard_deletes: invalidate\n    +unique_key: uid\n    +updated_at: seen\n{folders}\n"
        )
    };
    let own = "+unique_key: id, +strategy: check, check_cols: all, +updated_at: null";
    let sql = "{% snapshot orders %}{{ config(unique_key='id', strategy='check', check_cols='all', updated_at=none) }}";
    for config in [
        project(&format!(
            "    database: {{{own}}}\n    other: {{+schema: other}}"
        )),
        project("") + sql,
        project("    a: {+hard_deletes: ignore}\n    b: {orders: {+strategy: timestamp}}") + sql,
        format!(
            "snapshots:\n  - {{name: items}}\n  - {{name: orders, config: {{hard_deletes: invalidate}}}}\n{sql}"
        ),
    ] {
        assert_eq!(
            import_spec("dbt", &config),
            Ok(expected.clone()),
            "{config}"
        );
    }
    for (config, message) in [
        (
            project("    a: {+strategy: check}\n    b: {+strategy: timestamp}"),
            "those of a, b",
        ),
        (
            project("    a: {+hard_delete: ignore}"),
            "did you mean \"hard_deletes\"? (line 9)",
        ),
        (
            format!("{sql}\nsnapshots:\n  +hard_deletes: invalidate"),
            "put it first",
        ),
        (
            format!("{sql}{{% endsnapshot %}}{{% snapshot items %}}"),
            "those of orders, items",
        ),
    ] {
        let error = import_spec("dbt", &config).unwrap_err();
        assert!(error.message.contains(message), "{error}");
    }
}

const PLANTS: &str =
    "{% snapshot plants %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
select 1
+price::integer{% endsnapshot %}";

fn refusal(tool: &str, config: &str) -> String {
    import_spec(tool, config).unwrap_err().message.clone()
}

#[test]
fn no_way_of_pasting_files_together_loses_a_setting() {
    let expected = import_spec("dbt", &format!("{DBT}hard_deletes: invalidate"));
    let project = "name: garden\nversion: '1'\nprofile: garden\nseed-paths: [a]\nmodels: {garden: {+post-hook: x}}
snapshots:\n  garden:\n    +hard_deletes: invalidate\n";
    let own = "{unique_key: id, strategy: check, check_cols: all}";
    let listed = format!("snapshots:\n  - {{name: plants, config: {own}}}\n");
    for config in [
        format!("{project}{listed}"),
        format!("{project}version: 2\nsources: []\n{listed}"),
        format!("{listed}{project}"),
        format!("{project}config: {own}"),
        format!("{project}snapshots: [{{name: plants}}, {{name: pots}}]\n{PLANTS}"),
        format!("{project}-- nightly\n{{# a: b #}}\n/* c\nd */\n{PLANTS}"),
        format!("{project}{PLANTS}").replace('\n', "\r"),
        format!("snapshots: # all\n  +hard_deletes: invalidate\n{PLANTS}"),
        format!("snapshots: {{+hard_deletes: invalidate}}\n{PLANTS}"),
    ] {
        assert_eq!(import_spec("dbt", &config), expected, "{config}");
    }
    let with_set_block = PLANTS.replace("select", "{% set a %}b{% endset %}select");
    for (config, message) in [
        (
            format!(
                "{project}{}",
                PLANTS.replace("check_cols", "hard_delete='ignore', check_cols")
            ),
            "did you mean",
        ),
        (format!("{project}hard_delete: ignore"), "did you mean"),
        (
            format!("garden:\n  +hard_deletes: invalidate\n{PLANTS}"),
            "in no section",
        ),
        (format!("{with_set_block}\n{project}"), "put it first"),
        (
            format!("snapshots:\n- {{name: pots, config: {{hard_deletes: invalidate}}}}\n{PLANTS}"),
            "none of these is named \"plants\"",
        ),
        (format!("{listed}{listed}"), "duplicate key"),
        (
            "snapshots: [{name: plants}]".to_owned(),
            "import the whole project",
        ),
    ] {
        let refusal = refusal("dbt", &config);
        assert!(refusal.contains(message), "{config}\n{refusal}");
    }
}

#[test]
fn what_the_spec_cannot_hold_or_know_is_said_in_it() {
    let satellite = "tracked_hashkey: hk\nsource_models: a\n";
    let in_folder = |name| {
        format!("snapshots:\n  garden:\n    {name}: {{+hard_deletes: invalidate}}\n{PLANTS}")
    };
    for (tool, config, note) in [
        ("dbt", format!("{DBT}post_hook: [update x]"), Some("Hooks")),
        ("dbt", format!("{DBT}sql_header: set x"), Some("Hooks")),
        (
            "dbt",
            format!("snapshots:\n  +pre-hook: x\n{PLANTS}"),
            Some("Hooks"),
        ),
        ("dbt", format!("{DBT}post_hook: []\npre_hook:"), None),
        (
            "datavault",
            format!("{satellite}pre_hook: x"),
            Some("Hooks"),
        ),
        ("dbt", in_folder("indoor"), Some("settings for \"indoor\"")),
        ("dbt", in_folder("plants"), None),
    ] {
        let spec = import_spec(tool, &config).unwrap();
        assert_eq!(spec.starts_with('#'), note.is_some(), "{spec}");
        assert!(spec.contains(note.unwrap_or_default()), "{spec}");
    }
}

#[test]
fn a_manifest_names_its_hooks_once() {
    for (hooks, needs) in [
        (r#""pre-hook": [], "sql_header": null"#, 0),
        (r#""post-hook": [{"sql": "x"}]"#, 1),
        (r#""sql_header": "x""#, 1),
    ] {
        let manifest = format!(
            r#"{{"nodes": {{"m": {{"relation_name": "d.s.m"}}, "s": {{"resource_type": "snapshot", "database": "d",
            "raw_code": "select * from {{{{ ref('m') }}}}", "depends_on": {{"nodes": ["m"]}},
            "config": {{"unique_key": "id", "strategy": "check", "check_cols": "all", {hooks}}}}}}}}}"#
        );
        let imported = serde_json::from_str::<Manifest>(&manifest)
            .unwrap()
            .snapshots();
        assert_eq!(imported[0].needs.len(), needs, "{hooks}");
        assert_eq!(imported[0].spec, import_spec("dbt", DBT).ok());
    }
}

#[test]
fn checked_columns_are_read_as_a_select_list() {
    let config = |columns: &str| DBT.replace("all", columns);
    for (written, plain) in [
        ("['*']", "all"),
        ("['a, b', id]", "[a, b]"),
        ("['a::date', 'cast(b as integer)']", "[a, b]"),
    ] {
        assert_eq!(spec("dbt", &config(written)), spec("dbt", &config(plain)));
    }
    assert_eq!(spec("dbt", &config(r#"['"all"']"#)).track.unwrap(), ["all"]);
    for (written, message) in [
        ("[all]", "not in a list"),
        ("ALL", "in lower case"),
        ("['a::date as b']", "is not a column name"),
        ("['coalesce(a, b)']", "\"coalesce(a, b)\" is not"),
    ] {
        assert!(
            refusal("dbt", &config(written)).contains(message),
            "{written}"
        );
    }
}

#[test]
fn a_word_that_sql_evaluates_is_no_column() {
    let timestamp = "unique_key: id\nstrategy: timestamp\n";
    for (base, time, message) in [
        (
            timestamp,
            "current_timestamp",
            "an expression cannot date a row",
        ),
        (DBT, "CURRENT_DATE", "an expression cannot date a row"),
        (DBT, "Current_Timestamp", "remove this setting"),
        (DBT, "now()", "remove this setting"),
    ] {
        assert!(
            refusal("dbt", &format!("{base}updated_at: {time}")).contains(message),
            "{time}"
        );
    }
    assert_eq!(
        spec("dbt", &format!("{DBT}updated_at: now")).time.unwrap(),
        "now"
    );
    assert_eq!(
        spec("dbt", &format!("{DBT}dbt_valid_to_current: 'NULL'")),
        spec("dbt", DBT)
    );
}

#[test]
fn false_in_quotes_is_refused_because_dbt_takes_it_for_true() {
    let script = "unique_key='id', strategy='check', check_cols='all', invalidate_hard_deletes=";
    for (base, plain) in [
        (format!("{DBT}invalidate_hard_deletes: "), "false"),
        (script.to_owned(), "False"),
    ] {
        assert_eq!(
            spec("dbt", &format!("{base}{plain}")).missing,
            Missing::Keep
        );
        assert!(refusal("dbt", &format!("{base}'{plain}'")).contains("in quotes"));
    }
    let in_jinja = PLANTS.replace("check_cols", "invalidate_hard_deletes=false, check_cols");
    assert_eq!(spec("dbt", &in_jinja).missing, Missing::Keep);
}

#[test]
fn another_data_vault_macro_is_refused_by_its_name() {
    for name in ["automate_dv.sat", "datavault4dbt.hub"] {
        let model = format!("{{{{ config(tags='a') }}}}\n{{{{ {name}(source_model='a') }}}}");
        let message = refusal("datavault", &model);
        assert!(
            message.contains(&format!("{name} cannot be imported")),
            "{message}"
        );
    }
}

#[test]
fn settings_that_cannot_affect_rows_are_passed_over() {
    let more =
        "static_analysis: 'off'\nbind: false\ntblproperties: {a: b}\non_schema_change: ignore";
    assert_eq!(
        import_spec("dbt", &format!("{DBT}{more}")),
        Ok(import_spec("dbt", DBT).unwrap())
    );
    assert!(import_spec("dbt", &format!("{DBT}partition_expiration_days: 7")).is_err());
}

#[test]
fn a_key_made_of_columns_becomes_their_list() {
    for key in [
        "\"a || '-' || b\"",
        "dbt_utils.generate_surrogate_key(['a', 'b'])",
        "['a', 'b::text']",
    ] {
        let config = format!(
            "{{{{ config(unique_key={key}, strategy='timestamp', updated_at='at::timestamp') }}}}"
        );
        assert!(import_spec("dbt", &config).unwrap().contains("dbt_scd_id."));
        let spec = spec("dbt", &config);
        assert_eq!(
            (spec.key.join(" "), spec.time.unwrap()),
            ("a b".to_owned(), "at".to_owned())
        );
    }
}

#[test]
fn dbt_checks_updated_at_among_all_columns() {
    let spec = spec(
        "dbt",
        &format!("{DBT}updated_at: seen\nhard_deletes: new_record"),
    );
    assert_eq!(spec.track, Some(vec!["seen".to_owned()]));
    assert_eq!(spec.others, Some(Others::Track));
    assert_eq!(spec.missing, Missing::Tombstone);
}

#[test]
fn a_high_date_is_read_from_its_sql() {
    for (sql, expected) in [
        ("9999-12-31", Some("9999-12-31")),
        ("'9999-12-31'::timestamp", Some("9999-12-31")),
        (
            "TIMESTAMP '9999-12-31 23:59:59'",
            Some("9999-12-31 23:59:59"),
        ),
        ("cast('9999-12-31 23:59:59' as date)", Some("9999-12-31")),
        ("'infinity'::timestamp without time zone", Some("infinity")),
        ("to_date('9999-12-31')", Some("9999-12-31")),
        ("to_date('9999-12-31', 'yyyy-mm-dd')", Some("9999-12-31")),
        ("to_date('9999-01-12', 'YYYY-DD-MM')", Some("9999-12-01")),
        ("to_date('31129999','DDMMYYYY')", Some("9999-12-31")),
        (
            "to_timestamp('9999-12-31 23:59:59', 'YYYY-MM-DD HH24:MI:SS')",
            Some("9999-12-31 23:59:59"),
        ),
        ("TO_TIMESTAMP_NTZ('2999-01-01')", Some("2999-01-01")),
        ("cast('2999-01-01' as datetime2(0))", Some("2999-01-01")),
        (
            "'2999-01-01 23:59:59.999'::timestamp(3)",
            Some("2999-01-01 23:59:59.999"),
        ),
        ("'2999-01-01 23:59:59.999'::timestamp(0)", None),
        ("now()", None),
        ("'tomorrow'::date", None),
        ("'9999-12-31'::date - 1", None),
        ("'9999-12-31'::date + interval '1 day'", None),
        ("to_date('31 Dec 9999', 'DD Mon YYYY')", None),
        ("to_date('9999-é-31', 'YYYY-MM-DD')", None),
    ] {
        let imported = import_spec("dbt", &format!("{DBT}dbt_valid_to_current: \"{sql}\""));
        let open_end = imported
            .ok()
            .and_then(|text| Spec::parse(&text).unwrap().layout.open_end);
        assert_eq!(open_end.as_deref(), expected, "{sql}");
    }
}

#[test]
fn dwlab_takes_its_settings_or_the_whole_model() {
    let own = "{dimension: scd2, surrogate_key: sk, business_key: id, version_key: since}";
    let model = format!(
        "materialized: incremental\nincremental_strategy: merge\nunique_key: [id, since]\non_schema_change: fail
pre_hook: '{{{{ dim_pre_hook() }}}}'\nmeta: {{owner: hr, dwlab: {own}}}"
    );
    assert_eq!(spec("dwlab", own), spec("dwlab", &model));
    assert_eq!(
        spec("dwlab", own).layout.sequence(),
        Some("{table}_key_seq")
    );
}

#[test]
fn dataform_takes_a_composite_key_in_either_form() {
    for key in [r#""shop, id""#, r#"["shop", "id"]"#] {
        let config = format!(
            r#"{{uniqueKey: {key}, timestamp: "at", hash: null, source: {{name: "t",}},}}"#
        );
        let spec = spec("dataform", &config);
        assert_eq!(spec.key, ["shop", "id"]);
        assert_eq!(spec.detect, Detect::Time);
    }
}

#[test]
fn datavault_has_a_watermark_where_the_macro_has_one() {
    for (rest, has_watermark, has_patterns) in [
        ("a", true, false),
        ("a\ndisable_hwm: true", false, false),
        ("[a, b]", false, false),
        ("[{name: a, rsrc_static: x}, {name: b}]", false, false),
        (
            "[{name: a, rsrc_static: x}, {name: b, rsrc_static: [y, z]}]",
            true,
            true,
        ),
        ("{a: {rsrc_static: x}, b: {rsrc_static: y}}", true, true),
        ("{a: , b: {hk_column: other}}", false, false),
    ] {
        let spec = spec(
            "datavault",
            &format!("tracked_hashkey: hk\nsource_models: {rest}"),
        );
        assert_eq!(spec.sources[0].name, "a", "{rest}");
        assert_eq!(spec.watermark.is_some(), has_watermark, "{rest}");
        assert_eq!(
            !spec.sources[0].record_source.is_empty(),
            has_patterns,
            "{rest}"
        );
    }
}

#[test]
fn names_and_values_stay_text() {
    for odd in [
        "null",
        "True",
        "no",
        "007",
        "1e3",
        "inf",
        "a: b",
        "# c",
        "[x",
        "*a",
        "&a",
        "it's",
        "a\"b",
        "a\\b",
        " padded ",
        "two\nlines",
        "tab\t",
        "Größe",
        "\u{85}\u{2028}\u{feff}",
        "x\nmissing: close",
    ] {
        let column = format!("\"{}\"", odd.replace('"', "\"\""));
        let config = format!(
            "{{surrogate_key: sk, business_key: {}, version_key: since, current_value: {}}}",
            scd2_core::spec::document::yaml::text(&column),
            scd2_core::spec::document::yaml::text(odd)
        );
        let spec = spec("dwlab", &config);
        assert_eq!(spec.key, [odd]);
        assert_eq!(spec.layout.is_current.given().unwrap().values().yes, odd);
    }
}

#[test]
fn a_mistake_is_reported_under_the_users_own_name() {
    let dwlab = "surrogate_key: sk\nbusiness_key: id\nversion_key: since\n";
    let kirimana = "business_keys: id\nattributes: a\n";
    let datavault = "tracked_hashkey: hk\nsource_models: ";
    for (tool, base, more, expected) in [
        ("dbt", "", "", "unique_key: this setting is required"),
        ("dbt", "", "just text", "expected settings"),
        (
            "dbt",
            "",
            "snapshots: [{name: a}, {name: b}]",
            "snapshots: expected the settings of exactly one table, and found those of a, b",
        ),
        (
            "dbt",
            "",
            "config: {unique_key: id, strategy: timestamp}",
            "config.updated_at: this setting is required",
        ),
        (
            "dbt",
            "",
            "{unique_key: id, strategy: mine}",
            "strategy: \"mine\" cannot be imported",
        ),
        (
            "dbt",
            "",
            "{unique_key: id, strategy: check, check_cols: []}",
            "check_cols: expected at least one",
        ),
        (
            "dbt",
            "",
            "unique_key: a * 1000 - b",
            "unique_key: an expression cannot be a key",
        ),
        (
            "dbt",
            DBT,
            "hard_delete: invalidate",
            "did you mean \"hard_deletes\"? (line 4)",
        ),
        (
            "dbt",
            DBT,
            "config: {strategy: check}",
            "config.strategy: this setting is given twice",
        ),
        (
            "dbt",
            DBT,
            "updated_at: \"{{ var('at') }}\"",
            "updated_at: a template",
        ),
        (
            "dbt",
            DBT,
            "hard_deletes: ignore\ninvalidate_hard_deletes: true",
            "invalidate_hard_deletes: this setting cannot go with",
        ),
        (
            "dbt",
            DBT,
            "snapshot_meta_column_names: {dbt_valid_to: dbt_valid_from}",
            "snapshot_meta_column_names: two columns",
        ),
        (
            "dwlab",
            "",
            "meta: {dwlab: {business_key: id}}",
            "meta.dwlab.surrogate_key: this setting is required",
        ),
        (
            "dwlab",
            dwlab,
            "hash_column: SK",
            "hash_column: \"sk\" is already named by surrogate_key",
        ),
        (
            "dwlab",
            dwlab,
            "unique_key: id",
            "unique_key: expected business_key and version_key: [id, since]",
        ),
        (
            "dwlab",
            dwlab,
            "parent_key: {column: p}",
            "parent_key.business_key: this setting is required",
        ),
        (
            "dwlab",
            dwlab,
            "on_schema_change: sync_all_columns",
            "on_schema_change: \"sync_all_columns\" cannot",
        ),
        (
            "dwlab",
            dwlab,
            "merge_exclude_columns: [a]",
            "merge_exclude_columns: this setting cannot be imported",
        ),
        (
            "dataform",
            "",
            "{unique_key: id, timestamp: at}",
            "did you mean \"uniqueKey\"?",
        ),
        (
            "kirimana",
            kirimana,
            "",
            "key_column: this setting is required",
        ),
        (
            "kirimana",
            kirimana,
            "key_column: a",
            "key_column: this column is already",
        ),
        (
            "kirimana",
            kirimana,
            "key_column: k\nscd_type: type_3",
            "scd_type: \"type_3\" cannot",
        ),
        (
            "datavault",
            datavault,
            "[]",
            "source_models: expected at least one model",
        ),
        (
            "datavault",
            datavault,
            "[a, a]",
            "source_models: \"a\" is listed twice",
        ),
        (
            "datavault",
            datavault,
            "[{rsrc_static: x}]",
            "source_models[0].name: this setting is required",
        ),
        (
            "datavault",
            datavault,
            "a\ndisable_hwm: maybe",
            "disable_hwm: expected true or false",
        ),
    ] {
        let error = import_spec(tool, &format!("{base}{more}")).unwrap_err();
        assert_eq!(error.code, Code::InvalidConfig);
        assert!(
            error.message.contains(expected),
            "{error}\nexpected: {expected}"
        );
    }
}

#[test]
fn an_unknown_tool_is_refused() {
    let error = import_spec("datafrom", "").unwrap_err();
    assert_eq!(error.code, Code::InvalidArgument);
    assert!(error.message.contains("did you mean \"dataform\"?"));
}
