title: A correction leaves a time alone when the key did not exist
about: It sets the versions on both sides of a tombstone, and creates none before the first.
spec: |
  key: id
  missing: tombstone
  max_missing_fraction: 1
  layout: {time_type: integer}
columns: {id: integer, city: text}
steps:
  - as_of: 10
    rows: |
      id | city
      1  | Oslo
  - as_of: 20
    rows: |
      id | city
  - as_of: 30
    rows: |
      id | city
      1  | Bergen
  - correct: {key: {id: 1}, values: {city: Molde}, from: 5}
    table: |
      is_deleted | city  | valid_from | valid_to
      false      | Molde | 10         | 20
      true       | Oslo  | 20         | 30
      false      | Molde | 30         |
  - as_of: 40
    rows: |
      id | city
      1  | Bergen
    counts: {versioned: 1}
