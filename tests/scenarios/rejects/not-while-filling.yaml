title: A load that fills a new column sets no row aside
about: No later load fills the column, so the mended extract could not give what a clean one would have.
spec: "{key: id, new_columns: fill, max_rejects: 9}"
columns: {id: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id
      1
  - as_of: 2024-02-01
    columns: {id: integer, city: text}
    rows: |
      id | city
      1  | Oslo
      1  | Rome
    error: {code: duplicate_key, mentions: [so it sets no row aside]}
