title: Data Vault record-tracking satellite
about: >-
  Each appearance of a key in either stage is stored once. Every stage has its own high-water mark,
  until a load turns the marks off. A row that ties with the mark, which the macro loses, is read.
gallery: Origin systems
import:
  tool: datavault
  config: |
    tracked_hashkey: hk_customer
    source_models:
      - {name: stg_web, rsrc_static: "web/%"}
      - {name: stg_shop, rsrc_static: shop, hk_column: hk_buyer}
columns: {hk_customer: text, ldts: timestamp, rsrc: text}
steps:
  - sources:
      stg_web:
        columns: {hk_customer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_customer | ldts       | rsrc
          a           | 2024-01-01 | web/f1
          a           | 2024-01-01 | web/f2
          b           | 2024-01-01 | misc
          a           | 2024-01-03 | web/f3
      stg_shop:
        columns: {hk_buyer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_buyer | ldts       | rsrc
          a        | 2024-01-01 | shop
    column_order: [hk_customer, ldts, rsrc, stg]
    table: |
      hk_customer | ldts       | rsrc  | stg
      a           | 2024-01-01 | shop  | STG_SHOP
      a           | 2024-01-01 | web/% | STG_WEB
      a           | 2024-01-03 | web/% | STG_WEB
      b           | 2024-01-01 | web/% | STG_WEB
  - sources:
      stg_web:
        columns: {hk_customer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_customer | ldts       | rsrc
          c           | 2024-01-02 | web/f4
          d           | 2024-01-03 | web/f4
          a           | 2024-01-04 | web/f4
      stg_shop:
        columns: {hk_buyer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_buyer | ldts       | rsrc
          e        | 2024-01-02 | shop
    table: |
      hk_customer | ldts       | stg
      a           | 2024-01-01 | STG_SHOP
      a           | 2024-01-01 | STG_WEB
      a           | 2024-01-03 | STG_WEB
      a           | 2024-01-04 | STG_WEB
      b           | 2024-01-01 | STG_WEB
      d           | 2024-01-03 | STG_WEB
      e           | 2024-01-02 | STG_SHOP
  - override: "watermark: null"
    sources:
      stg_web:
        columns: {hk_customer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_customer | ldts       | rsrc
          c           | 2024-01-02 | web/f4
          d           | 2024-01-03 | web/f4
          a           | 2024-01-04 | web/f4
      stg_shop:
        columns: {hk_buyer: text, ldts: timestamp, rsrc: text}
        rows: |
          hk_buyer | ldts       | rsrc
          e        | 2024-01-02 | shop
    counts: {added: 1, versioned: 0, unchanged: 3}
