models:
  - name: notices
    description: One row for each reference, whichever sites publish it.
    columns:
      - name: subject
        data_tests: [not_null]
