title: Sightings have no history to correct, prune or compare
about: They are instants, and hold for no span of time.
spec: |
  key: id
  input: sightings
  time: at
columns: {id: integer, at: integer}
steps:
  - rows: |
      id | at
      1  | 10
  - correct: {key: {id: 1}, values: {at: 5}}
    error: {code: unsupported_relation}
  - prune: {before: 20}
    error: {code: unsupported_relation}
  - diff: {from: 5}
    error: {code: unsupported_relation}
