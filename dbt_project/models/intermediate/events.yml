models:
  - name: int_events__keyed
    description: One row for each record, with the keys that it is matched on.

  - name: int_events__completed
    description: One row for each record. Rows that agree on all but their first three columns are one event.

unit_tests:
  - name: keys_ignore_case_accents_punctuation_articles_and_addresses
    model: int_events__keyed
    given:
      - input: ref('stg_events__records')
        rows:
          - {title: "L’Œuf d'été !", venue: "Le Théâtre du Pont, 3 rue Haute", city: SAINT-ÉLOI}
          - {title: "ŒUF D’ÉTÉ", venue: theatre du pont, city: Saint Eloi}
          - {title: "?!", venue: null, city: null}
    expect:
      rows:
        - {title_key: oeufdete, venue_key: theatredupont, city_key: sainteloi}
        - {title_key: oeufdete, venue_key: theatredupont, city_key: sainteloi}
        - {title_key: "?!", venue_key: null, city_key: null}

  - name: a_missing_town_venue_or_time_comes_from_the_only_choice
    model: int_events__completed
    given:
      - input: ref('int_events__keyed')
        rows:
          - {venue_key: pont, city_key: brive, start_time: "20:30"}
          - {venue_key: pont, start_time: "20:30"}
          - {city_key: brive}
          - {start_time: "20:30"}
    expect:
      rows:
        - {town: brive, place: pont, sitting: "20:30"}
        - {town: brive, place: pont, sitting: "20:30"}
        - {town: brive, place: pont, sitting: "20:30"}
        - {town: brive, place: pont, sitting: "20:30"}

  - name: a_record_with_no_time_does_not_join_an_early_and_a_late_show
    model: int_events__completed
    given:
      - input: ref('int_events__keyed')
        rows:
          - {venue_key: pont, start_time: "18:00"}
          - {venue_key: pont, start_time: "21:00"}
          - {venue_key: pont}
    expect:
      rows:
        - {sitting: "18:00"}
        - {sitting: "21:00"}
        - {sitting: null}

  - name: a_record_with_no_venue_does_not_join_two_venues
    model: int_events__completed
    given:
      - input: ref('int_events__keyed')
        rows:
          - {city_key: brive, venue_key: pont}
          - {city_key: brive, venue_key: halle}
          - {city_key: brive}
    expect:
      rows:
        - {place: pont}
        - {place: halle}
        - {place: null}

  - name: a_title_and_a_day_alone_join_no_other_site
    model: int_events__completed
    given:
      - input: ref('int_events__keyed')
        rows:
          - {site: a, city_key: brive, start_time: "20:00"}
          - {site: b}
          - {site: c}
    expect:
      rows:
        - {town: brive, own_site: null}
        - {town: null, own_site: b}
        - {town: null, own_site: c}
