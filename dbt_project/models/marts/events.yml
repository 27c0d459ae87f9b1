models:
  - name: events_members
    description: One row for each record, with the cluster that it belongs to. Publishing turns clusters into ids.
    columns:
      - name: cluster_id
        data_tests: [not_null]

  - name: events
    description: >
      One row for each cluster. Each field comes from the fullest record that states it, and the
      performances of one page share a `series_id`.
    columns:
      - name: cluster_id
        data_tests: [unique]

unit_tests:
  - name: the_fullest_record_wins_and_the_others_fill_its_gaps
    model: events
    given:
      - input: ref('events_members')
        rows:
          - {document_id: 1, part: a, cluster_id: x}
          - {document_id: 2, part: a, cluster_id: x}
      - input: ref('stg_events__records')
        rows:
          - {document_id: 1, part: a, fields_stated: 9, title: Orage, price_min: 8, status: scheduled}
          - {document_id: 2, part: a, fields_stated: 5, title: ORAGE, price_min: 5, price_max: 9, city: Brive, status: cancelled}
    expect:
      rows:
        - {title: Orage, price_min: 8, price_max: null, city: Brive, status: cancelled}
