title: Every price arrives in cents
about: >-
  `max_changed_fraction` refuses the load and names the column. New keys and a new column do not count.
spec: |
  key: id
  max_changed_fraction: 0.5
columns: {id: integer, price: integer, name: text}
steps:
  - as_of: 2024-01-01
    rows: |
      id | price | name
      1  | 3     | pear
      2  | 4     | plum
      3  | 5     | fig
      4  | 6     | lime
  - as_of: 2024-01-02
    rows: |
      id | price | name
      1  | 300   | pear
      2  | 400   | plum
      3  | 500   | figs
      4  | 6     | lime
    error: {code: mass_change, mentions: [3 of 4, '"price" in 3, "name" in 1']}
  - as_of: 2024-01-02
    columns: {id: integer, price: integer, name: text, unit: text}
    rows: |
      id | price | name | unit
      1  | 4     | pear | kg
      2  | 5     | plum | kg
      3  | 5     | fig  | kg
      4  | 6     | lime | kg
      5  | 7     | kiwi | kg
    counts: {added: 1, versioned: 4, updated: 0}
  - as_of: 2024-01-03
    override: 'max_changed_fraction: 1'
    rows: |
      id | price | name | unit
      1  | 8     | pear | kg
      2  | 8     | plum | kg
      3  | 8     | fig  | kg
    counts: {versioned: 3}
