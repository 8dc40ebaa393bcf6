title: Sightings in several sources
about: Each source has its own name for the key, and its own watermark.
spec: |
  key: id
  input: sightings
  time: seen
  watermark: seen
  sources:
    - {name: shop, key: buyer, record_source: till}
    - {name: web, record_source: site}
  layout: {valid_from: seen, record_source: origin, source_name: stage, version_id: false, row_hash: false}
columns: {id: integer, seen: date}
steps:
  - sources:
      shop:
        columns: {buyer: integer, seen: date}
        rows: |
          buyer | seen
          1     | 2024-01-01
      web:
        columns: {id: integer, seen: date}
        rows: |
          id | seen
          1  | 2024-01-01
          2  | 2024-01-05
    table: |
      id | seen       | origin | stage
      1  | 2024-01-01 | site   | WEB
      1  | 2024-01-01 | till   | SHOP
      2  | 2024-01-05 | site   | WEB
  - sources:
      shop:
        columns: {buyer: integer, seen: date}
        rows: |
          buyer | seen
          1     | 2024-01-01
          3     | 2024-01-02
      web:
        columns: {id: integer, seen: date}
        rows: |
          id | seen
          1  | 2024-01-01
          2  | 2024-01-05
          4  | 2024-01-02
          2  | 2024-01-06
    counts: {source_rows: 4, unchanged: 2}
    table: |
      id | seen       | origin
      1  | 2024-01-01 | site
      1  | 2024-01-01 | till
      2  | 2024-01-05 | site
      2  | 2024-01-06 | site
      3  | 2024-01-02 | till
