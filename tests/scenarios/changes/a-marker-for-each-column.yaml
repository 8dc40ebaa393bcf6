title: A column can have its own "as before"
about: It takes the place of the general marker, which is then an ordinary value there.
spec: |
  key: id
  input: changes
  time: at
  unchanged_marker: "?"
  unchanged_markers: {sizes: "{-1}", note: null}
columns: {id: integer, at: integer, city: text, sizes: "integer[]", note: text}
steps:
  - rows: |
      id | at | city | sizes | note
      1  | 1  | Oslo | {1,2} | first
      1  | 2  | ?    | {-1}  |
      1  | 3  | ?    | {-1}  | ?
      2  | 3  | Lund | {-1}  | new
    warning: key (id)=(2) has the unchanged_marker in column "sizes"
    table: |
      id | city | sizes | note
      1  | Oslo | {1,2} | first
      1  | Oslo | {1,2} | ?
      2  | Lund |       | new
  - override: "unchanged_markers: {sizes: none}"
    rows: &none |
      id | at | city | sizes | note
    error: {code: invalid_value, mentions: [unchanged_markers.sizes]}
  - override: "unchanged_markers: {at: 0}"
    rows: *none
    error: {code: invalid_spec, mentions: [orders rows]}
  - override: "unchanged_markers: {size: 0}"
    rows: *none
    error: {code: unknown_column, mentions: [sizes]}
