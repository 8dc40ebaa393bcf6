title: The share that a feed changes
about: >-
  It is a share of all open keys, and not of those in the batch. A key counts once, and a change in place
  counts.
spec: |
  key: id
  input: changes
  time: at
  overwrite: name
  max_changed_fraction: 0.5
columns: {id: integer, at: integer, price: integer, name: text}
steps:
  - rows: |
      id | at | price | name
      1  | 1  | 3     | pear
      2  | 1  | 4     | plum
      3  | 1  | 5     | fig
      4  | 1  | 6     | lime
  - rows: |
      id | at | price | name
      1  | 2  | 4     | pear
      1  | 3  | 5     | pear
      2  | 2  | 5     | plum
    counts: {versioned: 3}
  - rows: |
      id | at | price | name
      1  | 4  | 500   | pear
      2  | 4  | 500   | plum
      3  | 4  | 5     | figs
    error: {code: mass_change, mentions: [3 of 4]}
