{# A value as an SQL string, whatever standard_conforming_strings says. #}
{% macro literal(value) %}
  {{ return('null' if value is none else "E'" ~ (value | string).replace('\\', '\\\\').replace("'", "''") ~ "'") }}
{% endmacro %}


{# A spec can be a dictionary, or its own text. #}
{% macro spec_literal(spec) %}
  {{ return(scd2.literal(toyaml(spec) if spec is mapping else spec)) }}
{% endmacro %}


{# Unlike a relation's own text, this has no row limit under --empty. #}
{% macro name_literal(relation) %}
  {{ return(scd2.literal(relation.include(database=false).render())) }}
{% endmacro %}
