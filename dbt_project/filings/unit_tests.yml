# tests/filings holds whole cases, from a regulator's bytes to the export.

unit_tests:
  - name: one_changed_fact_is_close_and_two_are_only_suspect
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - &original {
              cluster_id: o1, filing_name: o, filing: o, line: 1, regulator: sec, cik: "1", issuer: Acme,
              owners: '[{"name": "Ann", "cik": "2"}]', date: 2026-03-02, code: S, direction: disposed,
              instrument: Stock, derivative: false, quantity: 100, price: 10, status: current, amendment: false,
              published_on: 2026-03-03, published_at: "2026-03-03T20:00:00Z"
            }
          - {<<: *original, cluster_id: o2, line: 2, quantity: 200, price: 12}
          - {<<: *original, cluster_id: other_owner, filing_name: p, owners: '[{"name": "Ann", "cik": "3"}]'}
          - &amendment {
              <<: *original, cluster_id: a1, filing_name: a, filing: a, price: 11, amendment: true,
              published_on: 2026-03-09, published_at: "2026-03-09T20:00:00Z"
            }
    expect:
      rows: [{amended_id: o1, distance: 2, is_close: true}, {amended_id: o2, distance: 4, is_close: false}]

  - name: another_day_is_close_only_in_the_filing_that_is_named
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - *original
          - {<<: *amendment, price: 10, date: 2026-02-27}
          - {<<: *amendment, cluster_id: b1, filing_name: b, price: 10, date: 2026-02-27, amends_on: 2026-03-03}
          - {<<: *amendment, cluster_id: c1, filing_name: c, price: 10, amends_on: 2026-03-04}
    expect:
      rows:
        - {amending_id: a1, is_close: false}
        - {amending_id: b1, is_close: true}
        - {amending_id: c1, is_close: false}

  - name: an_omitted_line_or_the_other_side_replaces_nothing
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - *original
          - {<<: *amendment, amendment_note: Reports a sale that was omitted.}
          - {<<: *amendment, cluster_id: b1, filing_name: b, price: 10, direction: acquired}
    expect:
      rows: [{amending_id: a1, is_close: false}, {amending_id: b1, is_close: false}]

  - name: in_sweden_only_a_revised_row_is_replaced
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - {<<: *original, regulator: fi}
          - {<<: *original, regulator: fi, cluster_id: o2, line: 2, quantity: 5, status: superseded}
          - {<<: *amendment, regulator: fi}
    expect:
      rows: [{amended_id: o1, is_close: false}, {amended_id: o2, is_close: true}]

  - name: a_swedish_row_not_read_again_may_be_replaced
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - {<<: *original, regulator: fi, fetched_at: 2026-03-04}
          - {<<: *original, regulator: fi, cluster_id: o2, filing_name: p, fetched_at: 2026-08-01}
          - {<<: *amendment, regulator: fi, published_on: 2026-07-01, published_at: "2026-07-01T08:00:00Z"}
    expect:
      rows: [{amended_id: o1, is_close: true}, {amended_id: o2, is_close: false}]

  - name: a_filing_replaced_by_number_may_differ_in_all
    model: int_filings__candidates
    given:
      - input: ref('int_filings__lines')
        rows:
          - *original
          - {<<: *original, cluster_id: p1, filing_name: p, filing: p, price: 11}
          - {<<: *amendment, date: 2026-02-27, quantity: 5, amends: o, amendment_note: Annule et remplace o}
    expect:
      rows: [{amended_id: o1, is_close: true}]

  - name: a_tie_supersedes_nothing
    model: int_filings__supersessions
    given:
      - input: ref('int_filings__candidates')
        rows:
          - &pair {amending_id: a1, amended_id: o1, amending_filing: a, distance: 2, is_close: true}
          - {<<: *pair, amended_id: o2}
          - {<<: *pair, amending_id: a2, amended_id: o3}
    expect:
      rows: [{amending_id: a2, amended_id: o3}]

  - name: a_second_amendment_replaces_the_first
    model: int_filings__supersessions
    given:
      - input: ref('int_filings__candidates')
        rows:
          - *pair
          - {<<: *pair, amending_id: b1, amending_filing: b, distance: 0}
          - {<<: *pair, amending_id: b1, amending_filing: b, amended_id: a1}
    expect:
      rows: [{amending_id: a1, amended_id: o1}, {amending_id: b1, amended_id: a1}]

  - name: a_cancellation_cancels_and_an_unmatched_amendment_is_flagged
    model: filings
    given:
      - input: ref('int_filings__lines')
        rows:
          - *original
          - {<<: *amendment, status: cancelled}
          - {<<: *amendment, cluster_id: b1, filing_name: b}
      - {input: ref('int_filings__supersessions'), rows: [{amending_id: a1, amended_id: o1}]}
      - {input: ref('int_filings__candidates'), rows: []}
    expect:
      rows:
        - {cluster_id: o1, status: cancelled, superseded_by: a/1, flags: null}
        - {cluster_id: a1, status: cancelled, superseded_by: null, flags: null}
        - {cluster_id: b1, status: current, superseded_by: null, flags: '["status: an amendment that matches no line collected"]'}
