models:
  - name: stg_events__records
    description: One row for each current record of the events dataset, typed, with its names tidied.
    columns:
      - name: title
        data_tests: [not_null]
      - name: start_date
        data_tests: [not_null]
