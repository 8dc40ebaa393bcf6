{# dbt run-operation scd2.plan --args '{model: NAME}': prints what the model's next run would do. #}
{% macro plan(model, limit=100) %}
  {% set node = scd2.node_named(model) %}
  {% set load = scd2.stage(scd2.relation_of(node), render(node.raw_code), scd2.spec_of(model, node.config.meta)) %}
  {% set edits = run_query(
    "select concat_ws(' ', action, key, 'at', valid_from, changes), count(*) over ()
     from scd2_plan(" ~ load ~ ", " ~ scd2.occasion() ~ ") limit " ~ ([limit | int, 1] | max)) %}
  {% for edit in edits.rows %}
    {% do print(edit[0]) %}
  {% endfor %}
  {% do print(model ~ ': ' ~ (edits.rows[0][1] | int if edits.rows else 0) ~ ' to edit') %}
{% endmacro %}


{# dbt run-operation scd2.undo --args '{model: NAME}': takes back its newest load, or all from load_id on. #}
{% macro undo(model, load_id=none) %}
  {% set target = scd2.name_literal(scd2.relation_of(scd2.node_named(model))) %}
  {% call statement('undo', fetch_result=true) %}
    select load_id, updated, removed from scd2_undo({{ target }}, {{ scd2.literal(load_id) }})
  {% endcall %}
  {% do adapter.commit() %}
  {% set counts = load_result('undo').table.rows[0] %}
  {% do print(model ~ ': undid load ' ~ counts[0] | int ~ ': updated ' ~ counts[1] | int ~ ', removed ' ~ counts[2] | int) %}
{% endmacro %}


{% macro node_named(name) %}
  {% set nodes = graph.nodes.values() | selectattr('config.materialized', 'eq', 'scd2') | selectattr('name', 'eq', name) | list %}
  {% if nodes | length != 1 %}
    {% do exceptions.raise_compiler_error(nodes | length ~ " models named " ~ name ~ " are materialized as scd2") %}
  {% endif %}
  {{ return(nodes[0]) }}
{% endmacro %}


{% macro relation_of(node) %}
  {{ return(api.Relation.create(database=node.database, schema=node.schema, identifier=node.alias)) }}
{% endmacro %}
