title: A version that was not sent when a column came
about: It is filled in when it next comes, though its hash is the same.
spec: |
  key: id
  input: versions
  time: at
  detect: {hash: h}
columns: {id: integer, at: integer, h: text}
steps:
  - rows: |
      id | at | h
      1  | 10 | h1
  - columns: {id: integer, at: integer, h: text, colour: text}
    rows: |
      id | at | h  | colour
      1  | 20 | h2 | blue
  - rows: |
      id | at | h  | colour
      1  | 10 | h1 | red
    table: |
      at | colour
      10 | red
      20 | blue
