title: A fixed column's first value comes after a marker
about: The marker stood for an unknown value, so the rows load in any order, and every version has the value.
spec: |
  key: id
  input: changes
  time: at
  fixed: serial
  unchanged_marker: "?"
columns: {id: integer, at: integer, site: text, serial: text}
steps:
  - rows: |
      id | at | site | serial
      1  | 20 | dock | ?
  - rows: |
      id | at | site | serial
      1  | 30 | yard | K9
    table: |
      site | serial | valid_from
      dock | K9     | 20
      yard | K9     | 30
  - rows: |
      id | at | site | serial
      1  | 10 | shop | K9
    table: |
      site | serial | valid_from
      shop | K9     | 10
      dock | K9     | 20
      yard | K9     | 30
  - rows: |
      id | at | site | serial
      1  | 5  | shop | K8
    error: {code: fixed_changed, mentions: [serial]}
