title: Keeping one year of history
about: A pruning removes the versions that had ended by 2024. When the feed is sent again, its old rows are skipped, so they do not come back.
gallery: Keeping a history
spec: |
  key: sku
  input: changes
  time: changed_on
columns: {sku: text, price: integer, changed_on: date}
steps:
  - rows: |
      sku | price | changed_on
      tea | 30    | 2022-01-01
      tea | 35    | 2023-03-01
      tea | 40    | 2024-05-01
      jam | 20    | 2022-06-01
  - prune: {before: 2024-01-01, versions: true}
    counts: {versions: 1}
    table: |
      sku | price | valid_from | valid_to
      jam | 20    | 2022-06-01 |
      tea | 35    | 2023-03-01 | 2024-05-01
      tea | 40    | 2024-05-01 |
  - rows: |
      sku | price | changed_on
      tea | 30    | 2022-01-01
      tea | 35    | 2023-03-01
      tea | 40    | 2024-05-01
      jam | 20    | 2022-06-01
    counts: {late: 1, unchanged: 3}
