# The venue's record 1 has left the 5th for the 12th, and 11 is its former sitting. Record 2 still gives the 5th.
# tests/seasons/test_stale_copies.py holds whole sequences.

unit_tests:
  - name: a_replay_of_the_same_bytes_or_content_is_no_edit
    model: stg_events__history
    overrides: {macros: {this_build: "'2099-01-01'"}}
    given:
      - input: ref('stg_events__documents')
        rows: [{document_id: 1, was_read_again: true, built_at: 2099-01-01}]
      - input: source('glaneur', 'accepted_readings')
        rows:
          - &reading {id: 1, document_id: 1, dataset: events, fetch_id: 1, content_hash: a}
          - {<<: *reading, id: 2, content_hash: b}
          - {<<: *reading, id: 3, fetch_id: 2, content_hash: b}
          - {<<: *reading, id: 4, fetch_id: 3, content_hash: c}
      - input: source('glaneur', 'records')
        format: sql
        rows: select n::bigint as reading_id, '' as part, to_jsonb(n) as fields from generate_series(1, 4) as n
    expect:
      rows: [
        {reading_id: 1, replaced: null}, {reading_id: 2, replaced: null}, {reading_id: 3, replaced: null},
        {reading_id: 4, replaced: "3"},
      ]

  - name: a_sitting_that_came_back_or_gained_a_time_is_not_former
    model: stg_events__former_sittings
    given:
      - input: ref('stg_events__history')
        format: sql
        rows: |
          select 1 as document_id, part, n as reading_id, n as fetched_at, is_last,
              jsonb_build_object('start_date', '2099-03-' || was, 'start_time', was_at) as replaced,
              jsonb_build_object('start_date', '2099-03-' || day, 'start_time', '20:00') as fields
          from (values
              ('back', 1, '05', '20:00', '12', false), ('back', 2, '12', '20:00', '05', true),
              ('timed', 3, '05', null, '05', true), ('later', 4, '05', '17:00', '05', true)
          ) as edits (part, n, was, was_at, day, is_last)
    expect:
      rows: [{part: back, reading_id: 2}, {part: later, reading_id: 4}]

  - name: a_former_sitting_matches_only_other_sites
    model: int_events__compared
    given:
      - &pairs
        input: ref('int_events__candidates')
        rows: [{record_id: 11, other_id: 2}, {record_id: 11, other_id: 3}, {record_id: 11, other_id: 4}]
      - &no_descriptions {input: ref('int_events__normalised'), rows: []}
      - input: ref('int_events__keyed')
        rows:
          - &day {record_id: 2, document_id: 2, site: a, is_range: false, is_performance: false, is_off: false}
          - {<<: *day, record_id: 11, document_id: 1, site: v, former_of: 1}
          - {<<: *day, record_id: 3, site: v}
          - {<<: *day, record_id: 4, is_range: true}
    expect:
      rows: [{other_id: 2, former_of: 1}]

  - name: a_range_takes_in_no_day_or_week_that_is_called_off
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - &year {<<: *day, record_id: 11, document_id: 1, is_range: true, start_date: 2099-01-01, last_date: 2099-12-31}
          - {<<: *day, is_off: true}
          - {<<: *year, record_id: 3, document_id: 3, is_off: true, last_date: 2099-01-07}
          - {<<: *year, record_id: 4, document_id: 4, is_off: true, start_date: 2099-12-01}
    expect:
      rows: [{other_id: 4}]

  - name: a_stale_copy_follows_the_move_with_its_matches
    model: int_events__stale_copies
    given:
      - &copy_of_the_former
        input: ref('int_events__matches')
        rows:
          - {record_id: 2, other_id: 1, other_former_id: 11, score: -2, times: same, minutes_apart: 0}
          - {record_id: 1, other_id: 2, former_id: 11, score: -2, times: same, minutes_apart: 0}
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'v', 12, 2, 2, 2, false),
              (2, 2, 'a', 5, 0, 0, 1, false),
              (3, 2, 'b', 5, 0, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: [{record_id: 2, leader_id: 1}, {record_id: 3, leader_id: 1}]

  - name: an_agenda_that_moves_alone_follows_the_venue
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'a', 12, 0, 2, 2, false),
              (2, 2, 'v', 5, 2, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: [{record_id: 1, leader_id: 2}]

  - name: between_two_agendas_the_one_that_moved_leads
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'a', 12, 0, 2, 2, false),
              (2, 2, 'b', 5, 0, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: [{record_id: 2, leader_id: 1}]

  - name: an_agenda_that_lists_both_sittings_keeps_both
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'a', 12, 0, 2, 2, false),
              (2, 2, 'b', 5, 0, 0, 1, false),
              (3, 1, 'b', 12, 0, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: []

  - name: a_copy_keeps_its_event_when_the_old_date_is_filled
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'v', 12, 2, 2, 2, false),
              (2, 2, 'a', 5, 0, 0, 1, false),
              (3, 2, 'v', 5, 2, 0, 3, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: [{record_id: 2, leader_id: 1}]

  - name: a_later_listing_is_of_the_sitting_now_on_the_old_date
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'v', 12, 2, 2, 2, false),
              (2, 2, 'a', 5, 0, 0, 4, false),
              (3, 2, 'v', 5, 2, 0, 3, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: []

  - name: a_stale_copy_follows_a_removed_record
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'v', 12, 2, 2, 2, true),
              (2, 2, 'a', 5, 0, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: [{record_id: 2, leader_id: 1}]

  - name: the_venue_never_follows_a_removed_record
    model: int_events__stale_copies
    given:
      - *copy_of_the_former
      - input: ref('int_events__claims')
        format: sql
        rows: |
          select *, record_id as document_id, false as is_range, 1200 as start_minute from (values
              (1, 1, 'v', 12, 2, 2, 2, true),
              (2, 2, 'w', 5, 2, 0, 1, false)
          ) as claims (record_id, anchor_id, site, start_date, authority, moved_at, stated_since, is_removed)
    expect:
      rows: []

  - name: a_copy_goes_with_its_leader_unless_it_is_pinned
    model: int_events__followed
    given:
      - input: ref('int_events__anchored')
        format: sql
        rows: |
          select *, 0 as document_id, '' as part, 0 as reading_id, 0 as length_in_days
          from (values (1, '1'), (2, '2'), (3, '3'), (4, '4'), (5, 'pin 1'), (6, '6')) as _ (record_id, cluster_id)
      - input: ref('int_events__stale_copies')
        format: sql
        rows: select * from (values (2, 1), (3, 2), (4, 9), (5, 6)) as copies (record_id, leader_id)
    expect:
      rows: [
        {record_id: 1, cluster_id: "1"}, {record_id: 2, cluster_id: "1"}, {record_id: 3, cluster_id: "1"},
        {record_id: 4, cluster_id: null}, {record_id: 5, cluster_id: pin 1}, {record_id: 6, cluster_id: pin 1},
      ]
