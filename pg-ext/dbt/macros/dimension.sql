{# The spec in a model's config. #}
{% macro spec_of(name, meta) %}
  {% set spec = (meta or {}).get('scd2') %}
  {% if not spec %}
    {% do exceptions.raise_compiler_error(name ~ ": meta.scd2 is required; it holds the spec, such as {'key': 'id'}") %}
  {% endif %}
  {{ return(spec) }}
{% endmacro %}


{# Makes a view of the query, and gives the first three arguments of a load from that. #}
{% macro stage(relation, query, spec, header='') %}
  {% call statement('stage') %}
    {{ header }}
    create temporary view scd2_model as (
      {{ query }}
    )
  {% endcall %}
  {{ return([scd2.name_literal(relation), "'pg_temp.scd2_model'", scd2.spec_literal(spec)] | join(', ')) }}
{% endmacro %}


{# The arguments that a load and its plan take from variables. #}
{% macro occasion() %}
  as_of => {{ scd2.literal(var('scd2_as_of', none)) }}, override => {{ scd2.spec_literal(var('scd2_override', none)) }}
{% endmacro %}


{# The table that holds a dimension's versions. Under layout.table_suffix, the model's name is a view of it. #}
{% macro stored_relation(relation) %}
  {% set found = run_query("
    select stored.relname from pg_class named, pg_class stored
    where named.oid = to_regclass(" ~ scd2.name_literal(relation) ~ ")
      and stored.relkind in ('r', 'p') and stored.relnamespace = named.relnamespace
      and (stored.oid = named.oid or starts_with(stored.relname, named.relname) and stored.oid in (
        select refobjid from pg_depend join pg_rewrite on objid = pg_rewrite.oid where ev_class = named.oid
      ))") %}
  {{ return(relation.incorporate(path={'identifier': found.rows[0][0]}, type='table') if found.rows else none) }}
{% endmacro %}
