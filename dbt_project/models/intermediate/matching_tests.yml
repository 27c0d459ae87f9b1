# Record 1 is compared with each of the others. tests/merging holds whole cases, from a site's words to the export.

unit_tests:
  - name: doors_are_near_the_show_and_a_late_show_is_no_match
    model: int_events__compared
    given:
      - &pairs
        input: ref('int_events__candidates')
        rows: [{record_id: 1, other_id: 2}, {record_id: 1, other_id: 3}, {record_id: 1, other_id: 4}]
      - &no_descriptions {input: ref('int_events__normalised'), rows: []}
      - input: ref('int_events__keyed')
        rows:
          - &first {
              record_id: 1, document_id: 1, site: a, is_range: false, is_performance: false, start_minute: 1140,
              title_words: orage, wrapping: " ", marks: " ", spelling: orage, title_key: orage, venue_words: pont,
              venue_key: pont, names_building: true, street_words: " ", town_words: brive, town_is_default: false,
              room_words: " ", has_parts: true
            }
          - &second {<<: *first, record_id: 2, document_id: 2, site: b, start_minute: 1200}
          - {<<: *first, record_id: 3, document_id: 3, site: b, start_minute: 1290}
          - {<<: *first, record_id: 4, document_id: 4, site: b, start_minute: null}
    expect:
      rows: [{other_id: 2, times: near}, {other_id: 4, times: unknown}]

  - name: two_times_on_one_site_or_one_page_are_no_match
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - *first
          - {<<: *second, site: a}
          - {<<: *first, record_id: 3}
          - {<<: *first, record_id: 4, document_id: 4}
    expect:
      rows: [{other_id: 4, times: same}]

  - name: a_range_holds_days_but_no_performances
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, is_range: true}
          - *second
          - {<<: *second, record_id: 3, is_performance: true}
    expect:
      rows: [{other_id: 2, times: inside}]

  - name: records_that_a_person_has_split_are_marked
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows: [{<<: *first, pin: 2}, {<<: *second, pin: 3}, {<<: *second, record_id: 3}]
    expect:
      rows: [{other_id: 3}]
      rows: [{other_id: 2, pinned_apart: true}, {other_id: 3, pinned_apart: false}]
  - name: a_room_is_within_its_building_and_a_branch_is_not
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, venue_words: bibliotheque nord, venue_key: bibliothequenord}
          - {<<: *second, venue_words: bibliotheque nord salle, venue_key: bibliothequenordsalle}
          - {<<: *second, record_id: 3, venue_words: bibliotheque sud, venue_key: bibliothequesud}
          - {<<: *second, record_id: 4, venue_words: bibliotheque nord, venue_key: bibliothequenord, town_words: tulle}
    expect:
      rows: [{other_id: 2, places: within}, {other_id: 3, places: different}, {other_id: 4, places: different}]

  - name: a_street_stands_for_a_venue_or_tells_two_apart
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, street_words: 3 haute}
          - {<<: *second, street_words: 3 haute, venue_words: " ", venue_key: " ", names_building: false}
          - {<<: *second, record_id: 3, street_words: 40 gare}
          - {<<: *second, record_id: 4, venue_words: " ", venue_key: " ", names_building: false}
    expect:
      rows: [{other_id: 2, places: within}, {other_id: 3, places: different}, {other_id: 4, places: town}]

  - name: a_presenter_changes_nothing_and_a_subtitle_little
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - *first
          - &other_title {<<: *second, title_words: ami orage, wrapping: ami, spelling: x, title_key: x}
          - {<<: *other_title, record_id: 3, title_words: orage quatuor}
          - {<<: *other_title, record_id: 4, title_words: ami tempete}
    expect:
      rows: [{other_id: 2, titles: same}, {other_id: 3, titles: within}, {other_id: 4, titles: different}]

  - name: parts_differ_and_a_misspelling_is_close
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, title_words: 1 grand tempete, marks: "1"}
          - {<<: *other_title, title_words: 2 grand tempete, marks: "2"}
          - {<<: *other_title, record_id: 3, title_words: grand tempete}
          - {<<: *other_title, record_id: 4, title_words: 1 grand tempette, marks: "1"}
    expect:
      rows: [{other_id: 2, titles: different}, {other_id: 3, titles: close}, {other_id: 4, titles: close}]

  - name: shared_words_overlap_unless_they_head_both_titles
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, title_words: gauche rive orage, heading: rive gauche}
          - {<<: *other_title, title_words: gauche rive brume}
          - {<<: *other_title, record_id: 3, title_words: gauche rive brume, heading: rive gauche}
    expect:
      rows: [{other_id: 2, titles: overlapping}, {other_id: 3, titles: different}]

  - name: an_act_matches_the_evening_whose_description_names_it
    model: int_events__compared
    given:
      - *pairs
      - input: ref('int_events__normalised')
        rows:
          - {record_id: 1, title: Orage, description: Le trio Vent Debout ouvre le bal.}
          - {record_id: 2, title: Vent Debout}
          - {record_id: 3, title: Mer Calme}
      - input: ref('int_events__keyed')
        rows:
          - *first
          - {<<: *other_title, start_minute: 1140, title_words: debout vent}
          - {<<: *other_title, record_id: 3, start_minute: 1140, title_words: calme mer}
    expect:
      rows: [{other_id: 2, titles: described}, {other_id: 3, titles: different}]

  - name: a_shared_page_counts_only_between_two_sites
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, pages: "{7}"}
          - {<<: *second, pages: "{7}"}
          - {<<: *first, record_id: 3, document_id: 3, pages: "{7}"}
          - {<<: *second, record_id: 4, pages: "{8}"}
    expect:
      rows: [{other_id: 2, same_page: true}, {other_id: 3, same_page: false}, {other_id: 4, same_page: false}]

  - name: a_shared_page_does_not_count_from_two_towns
    model: int_events__compared
    given:
      - *pairs
      - *no_descriptions
      - input: ref('int_events__keyed')
        rows:
          - {<<: *first, pages: "{7}"}
          - {<<: *second, pages: "{7}", town_words: lille}
          - {<<: *second, record_id: 3, pages: "{7}", town_words: " "}
    expect:
      rows: [{other_id: 2, same_page: false}, {other_id: 3, same_page: true}]

  - name: weaker_titles_need_a_closer_time_and_place
    model: int_events__matches
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_events__compared')
        format: sql
        rows: |
          select 0 as record_id, 0 as document_id, 0 as other_document_id, false as same_site, false as same_page,
              true as has_parts, null::boolean as same_end, null::bigint as former_of, null::bigint as other_former_of,
              30 as minutes_apart, false as pinned_apart,
              2 as shared_words, 1 as other_words, *
          from (values
              (1, 'same', 'unknown', 'town'), (2, 'same', 'unknown', 'unknown'), (3, 'within', 'near', 'same'),
              (4, 'within', 'near', 'town'), (5, 'close', 'same', 'same'), (6, 'close', 'near', 'same')
          ) as pairs (other_id, titles, times, places)
      - {input: ref('stg_events__documents'), rows: []}
      - {input: ref('int_events__crowded_blocks'), rows: []}
    expect:
      rows: [
        {other_id: 1, score: 450}, {other_id: 3, score: 560}, {other_id: 5, score: 800},
        {other_id: 0, score: 450}, {other_id: 0, score: 560}, {other_id: 0, score: 800},
        {other_id: 2, score: -1}, {other_id: 4, score: -1}, {other_id: 6, score: -1},
        {other_id: 0, score: -1}, {other_id: 0, score: -1}, {other_id: 0, score: -1},
      ]

  - name: the_better_rival_is_kept_and_neither_on_a_tie
    model: int_events__links
    given:
      - input: ref('int_events__neighbours')
        rows:
          - &match {record_id: 1, other_id: 2, score: 9, is_range: false, start_date: 2099-03-05, last_date: 2099-03-05}
          - {<<: *match, other_id: 3, score: 8}
          - {<<: *match, record_id: 4, other_id: 5}
          - {<<: *match, record_id: 4, other_id: 6}
    expect:
      rows: [{record_id: 1, other_id: 2}]

  - name: two_that_fit_are_no_rivals_and_no_link
    model: int_events__links
    given:
      - input: ref('int_events__neighbours')
        rows:
          - *match
          - {<<: *match, other_id: 3}
          - {<<: *match, record_id: 2, other_id: 3, score: 0}
          - {<<: *match, record_id: 3, other_id: 2, score: 0}
    expect:
      rows: [{record_id: 1, other_id: 2}, {record_id: 1, other_id: 3}]

  - name: the_days_of_a_range_are_no_rivals
    model: int_events__links
    given:
      - input: ref('int_events__neighbours')
        rows: [*match, {<<: *match, other_id: 3, start_date: 2099-03-06, last_date: 2099-03-06}]
    expect:
      rows: [{other_id: 2}, {other_id: 3}]
