title: Undo is turned off
about: >-
  With `undo_loads: 0` nothing can be undone.
spec: |
  key: id
  undo_loads: 0
columns: {id: integer}
steps:
  - as_of: 2024-01-01
    rows: |
      id
      1
  - undo: true
    error: {code: cannot_undo, mentions: [undo_loads]}
