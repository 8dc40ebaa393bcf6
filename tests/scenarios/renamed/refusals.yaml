title: Renames that cannot be made
about: A swap, a name that another column has, and a column that does not exist.
spec: |
  key: id
columns: {id: integer, a: text, b: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | a | b
      1  | x | y
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {a: b, b: a}
    rows: |
      id | a | b
      1  | y | x
    error: {code: invalid_spec, mentions: [swapped]}
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {b: a}
    columns: {id: integer, b: text}
    rows: |
      id | b
      1  | x
    error: {code: ambiguous_column, mentions: [another column]}
  - as_of: 2024-01-02
    spec: |
      key: id
      renamed: {c: z}
    columns: {id: integer, a: text, b: text, c: text}
    rows: |
      id | a | b | c
      1  | x | y | z
    error: {code: unknown_column, mentions: [renamed]}
