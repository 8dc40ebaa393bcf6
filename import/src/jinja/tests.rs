use crate::import_spec;

const SNAPSHOT: &str = r#"{% snapshot orders %}
-- the shop's orders
{# {{ config(unique_key='old') }} #}
{{
    config(
      target_schema=target.schema ~ '_history',
      enabled=target.name == 'prod',
      tags=["{{ this }} for bi, ops", 'it\'s )'],
      unique_key='id', strategy="check",
      check_cols=['status', 'total',],
      updated_at=None,
      invalidate_hard_deletes=True,
      dbt_valid_to_current="to_date('9999-12-31', 'YYYY-MM-DD')",
    )
}}
select * from {{ source('shop', 'orders') }} {% if true %} where a = 'b' {% endif %}
{% endsnapshot %}"#;

const SCRIPT: &str = r#"const scd = require("dataform-scd");
// const old = scd("old", {uniqueKey: "old"});
const { view } = scd(`users`, {
  // The user's id.
  uniqueKey: "id",
  timestamp: 'at', /* no hash */ hash: undefined, // https://example.com
  source: { schema: prod ? "a" : "b", name: "users" },
});"#;

const SATELLITE: &str = "{{ config(materialized='incremental') }}
{%- set yaml_metadata -%}
tracked_hashkey: hk
source_models:
  - name: a
{%- endset -%}
{{ datavault4dbt.rec_track_sat(yaml_metadata=yaml_metadata, disable_hwm=true) }}";

#[test]
fn pasted_code_means_what_its_yaml_means() {
    for (tool, code, yaml) in [
        (
            "dbt",
            SNAPSHOT,
            "{unique_key: id, strategy: check, check_cols: [status, total], hard_deletes: invalidate, dbt_valid_to_current: 9999-12-31}",
        ),
        (
            "dbt",
            "unique_key='id',\nstrategy='check', check_cols='all'",
            "{unique_key: id, strategy: check, check_cols: all}",
        ),
        ("dataform", SCRIPT, "{uniqueKey: id, timestamp: at}"),
        (
            "datavault",
            SATELLITE,
            "{tracked_hashkey: hk, source_models: a, disable_hwm: true}",
        ),
        (
            "dwlab",
            "{{- config(pre_hook=\"{{ hook() }}\", meta={'dwlab': {'surrogate_key': 'sk', 'business_key': 'id', 'version_key': 'at', 'current_value': 1}}) -}}",
            "{surrogate_key: sk, business_key: id, version_key: at, current_value: 1}",
        ),
        (
            "kirimana",
            "{{ config(unique_key='k') }}\n{{ kiri_scd2_dim(source_ref=ref('a', v=2), business_keys=['id'], attributes=['a'], key_column='k') }}",
            "{business_keys: id, attributes: a, key_column: k}",
        ),
    ] {
        let expected = import_spec(tool, yaml).unwrap();
        assert_eq!(import_spec(tool, code).unwrap(), expected);
        let from_windows = format!("\u{feff}{}", code.replace('\n', "\r\n"));
        assert_eq!(import_spec(tool, &from_windows).unwrap(), expected);
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_line() {
    for (written, slip, message, line) in [
        (
            "'id'",
            "var('key')",
            "unique_key: a template or computed",
            9,
        ),
        (
            "'id'",
            "'id' if x else 'no'",
            "unique_key: a template or computed",
            9,
        ),
        (
            "'total'",
            "extra",
            "check_cols[1]: a template or computed",
            10,
        ),
        ("'id'", "‘id’", "typographic quote", 9),
        ("None,", "None", "not valid Jinja", 12),
        (
            "updated_at=None",
            "**more()",
            "that a macro or a variable gives",
            11,
        ),
        ("target_schema=", "", "expected a setting's name", 6),
        ("True", "'False'", "any text in quotes for true", 12),
        (
            "{% snapshot",
            "{{ config(hard_deletes='ignore') }}{% snapshot",
            "outside the snapshot block",
            1,
        ),
        (
            "endsnapshot %}",
            "endsnapshot %}\n-- {{ config(tags='a') }}",
            "outside the snapshot block",
            18,
        ),
        ("updated_at", "update_at", "did you mean \"updated_at\"", 11),
        (
            "-- the shop's orders",
            "{%- if x %}",
            "under a condition",
            4,
        ),
        (
            "select *",
            "{{ config(strategy='check') }}",
            "given twice",
            16,
        ),
        (
            "None",
            &format!("{}{}", "[".repeat(100), "]".repeat(100)),
            "too deeply nested",
            4,
        ),
        ("None", &"not ".repeat(50_000), "too long", 4),
        (
            "select *",
            "{{ config(tags='a') if x }}",
            "inside an expression",
            16,
        ),
        (
            "select *",
            "{% do config.set('strategy', 'x') %}",
            "config.set",
            16,
        ),
    ] {
        let error = import_spec("dbt", &SNAPSHOT.replace(written, slip)).unwrap_err();
        assert!(error.message.contains(message), "{error}");
        assert!(error.message.contains(&format!("(line {line})")), "{error}");
    }
    let error = import_spec("datavault", &SATELLITE.replace("name:", "nam:")).unwrap_err();
    assert!(error.message.contains("(line 5)"), "{error}");
}

#[test]
fn a_call_that_is_cut_short_is_refused() {
    let end = SNAPSHOT.find("    )").unwrap();
    for length in 0..end {
        assert!(import_spec("dbt", &SNAPSHOT[..length]).is_err(), "{length}");
    }
}

const BASICS: &str = "unique_key='id', strategy='check'";

fn import(before: &str, arguments: &str) -> scd2_core::Result<String> {
    import_spec(
        "dbt",
        &format!("{{% snapshot s %}}{before}\n{{{{ config\n({BASICS}, {arguments}) }}}} select 1"),
    )
}

#[test]
fn whatever_the_text_alone_decides_is_worked_out() {
    let expected = import("", "check_cols=['a', 'b']").unwrap();
    for (before, arguments) in [
        ("{% set cols = ['a', 'b'] %}", "check_cols=cols"),
        (
            "{% set cols = var('x') %}{%- set cols = ('a',) -%}",
            "check_cols=cols + ['b']",
        ),
        ("{% set all = {'check_cols': ['a', 'b']} %}", "**all"),
        (
            "{% set all = dict(of=[['a', 'b']]) %}",
            "check_cols=all.of[0]",
        ),
        (
            "{% set text %}\ncols: [a, b]\n{% endset %}{% set all = fromyaml(text) %}",
            "check_cols=all['cols'], updated_at=all.get('at')",
        ),
        (
            "{% set all = fromjson('{}') %}",
            "check_cols=all.get('cols', ['' ~ 'a', ['b'] | join('-')])",
        ),
        (
            "-- reads exports/*.csv\n{% if x %}{% set other = run_query(y) %}{% endif %}",
            "check_cols=['a', 'b']",
        ),
        (
            "/* {{ config(check_cols=['a', 'b']) }} */",
            "tags=var('tags')",
        ),
        (
            "{% do config(check_cols=['a', 'b']) %}{% raw %}{{ config(strategy='x') }}{% endraw %}",
            "enabled=true",
        ),
    ] {
        assert_eq!(
            import(before, arguments),
            Ok(expected.clone()),
            "{before} {arguments}"
        );
    }
}

#[test]
fn a_value_that_could_be_another_is_not_guessed() {
    for before in [
        "{% set cols = var('cols', ['a']) %}",
        "{% set cols = ['a'] %}{% if x %}{% set cols = ['b'] %}{% endif %}",
        "{% set cols = ['a'] %}{% set same = cols %}{% do same.append('b') %}",
        "{% set cols = ['a'] %}{% set other, cols = pair() %}",
        "{% set cols %}{{ columns() }}{% endset %}",
        "{% set cols %}a{% if x %}b{% endif %}{% endset %}",
    ] {
        let error = import(before, "check_cols=cols").unwrap_err();
        assert!(
            error.message.contains("check_cols: a template or computed"),
            "{before}: {error}"
        );
    }
}

#[test]
fn a_variable_from_outside_the_block_is_unknown_as_it_is_to_dbt() {
    let config = format!(
        "{{% set gone = true %}}{}",
        SNAPSHOT.replace("True", "gone")
    );
    let error = import_spec("dbt", &config).unwrap_err();
    assert!(
        error
            .message
            .contains("invalidate_hard_deletes: a template"),
        "{error}"
    );
}

#[test]
fn values_that_double_are_stopped() {
    for (start, step) in [
        ("'a'", "a ~ a"),
        ("['a']", "a + a"),
        ("['a']", "[a, a]"),
        ("1", "[a]"),
    ] {
        let before = format!(
            "{{% set a = {start} %}}{}",
            format!("{{% set a = {step} %}}").repeat(100)
        );
        let error = import(&before, "check_cols='all'").unwrap_err();
        assert!(error.message.contains(" too "), "{error}");
    }
}

#[test]
fn only_a_bare_select_is_taken_for_its_relation() {
    for (query, expected) in [
        (
            "{{ config(a=1) }}\n-- all\nSELECT *\nFROM {{ source('a', 'b') }}",
            true,
        ),
        ("/* é -- */ select * -- a/*\nfrom {{ ref('a') }} /**/", true),
        ("select * from {{ ref('a') }} /* -- */ limit 1", false),
        ("select * from {{ ref('a') }} /*", false),
        ("select * from {{ ref('a') }} where live", false),
        ("select id from {{ ref('a') }}", false),
        ("select * from {{ pick(ref('a')) }}", false),
    ] {
        assert_eq!(super::selects_one_relation(query), expected, "{query}");
    }
}
