{# Loads the model's SELECT with scd2_apply, under the spec in the model's meta.scd2. #}
{% materialization scd2, adapter='postgres' %}
  {% set spec = scd2.spec_of(model.name, config.get('meta')) %}
  {% set existing = load_cached_relation(this) %}
  {% set history = existing and scd2.stored_relation(this) %}
  {% if history %}
    {% do scd2.refuse_history_loss() %}
  {% endif %}

  {{ run_hooks(pre_hooks, inside_transaction=false) }}
  {{ run_hooks(pre_hooks, inside_transaction=true) }}

  {% if existing and not history %}
    {# A view that holds no history, such as a clone, gives way. #}
    {% do adapter.drop_relation(existing) %}
  {% endif %}
  {% set load = scd2.stage(this, sql, spec, config.get('sql_header') or '') %}
  {% if invocation_args_dict.get('empty') %}
    {% do scd2.rehearse(load, history) %}
  {% else %}
    {% call statement('main', fetch_result=true) %}
      select * from scd2_apply({{ load }}, {{ scd2.occasion() }}, run_id => {{ scd2.literal(var('scd2_run_id', none)) }})
    {% endcall %}
    {% do scd2.report(load_result('main').table.rows[0]) %}
  {% endif %}
  {% do run_query('drop view pg_temp.scd2_model') %}

  {% set stored = scd2.stored_relation(this) %}
  {% set target_relation = this.incorporate(type='table' if stored.identifier == this.identifier else 'view') %}
  {% if not history %}
    {% do create_indexes(stored) %}
  {% endif %}
  {% do apply_grants(target_relation, config.get('grants'), should_revoke(history or none, full_refresh_mode=false)) %}
  {% do persist_docs(target_relation, model) %}

  {{ run_hooks(post_hooks, inside_transaction=true) }}
  {% do adapter.commit() %}
  {{ run_hooks(post_hooks, inside_transaction=false) }}

  {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}


{% macro refuse_history_loss() %}
  {% if should_full_refresh() %}
    {% do exceptions.raise_compiler_error(
      model.name ~ ": a full refresh would discard its history. Set full_refresh=false to load it as usual, or drop the table to start again."
    ) %}
  {% endif %}
  {# A caller can turn off the check of require-dbt-version. #}
  {% if not (dbt_version | string).startswith('1.') %}
    {% do exceptions.raise_compiler_error(
      model.name ~ ": dbt " ~ dbt_version ~ " does not tell a package of --sample, under which rows would count as missing. Use dbt 1, or run the scd2 command after dbt."
    ) %}
  {% endif %}
  {% if invocation_args_dict.get('sample') %}
    {% do exceptions.raise_compiler_error(
      model.name ~ ": --sample hides source rows, which would count as missing. Exclude this model, or use a new schema."
    ) %}
  {% endif %}
{% endmacro %}


{# Under --empty: checks that the spec fits, and creates the table if it is absent. A dimension is left as it was. #}
{% macro rehearse(load, history) %}
  {% call statement('main') %}
    savepoint scd2_rehearsal;
    select scd2_register({{ load }});
    {{ 'rollback to' if history else 'release' }} savepoint scd2_rehearsal
  {% endcall %}
  {% do store_raw_result('main', message='nothing loaded', code='SCD2', rows_affected=0) %}
{% endmacro %}


{# Puts the counts on the model's line of dbt's output, and in run_results.json. #}
{% macro report(counts) %}
  {% set edits = ['added', 'versioned', 'updated', 'closed', 'removed'] %}
  {% set parts = [] %}
  {% set total = namespace(edits=0) %}
  {% for name in edits + ['unchanged', 'late'] if counts[name] %}
    {% do parts.append(name ~ ' ' ~ counts[name] | int) %}
    {% if name in edits %}
      {% set total.edits = total.edits + counts[name] | int %}
    {% endif %}
  {% endfor %}
  {% do store_raw_result('main', message=parts | join(', ') or 'no rows', code='SCD2', rows_affected=total.edits) %}
{% endmacro %}
