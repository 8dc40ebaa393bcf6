{# Fails with a row for each violation that scd2_check finds. With a spec, it checks any table. #}
{% test integrity(model, spec=none) %}
  {% if model is string %}
    {% do exceptions.raise_compiler_error("scd2.integrity checks a whole table, so it takes no where") %}
  {% endif %}
  select * from scd2_check({{ scd2.name_literal(model) }}, {{ scd2.spec_literal(spec) }})
{% endtest %}
