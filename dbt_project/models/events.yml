# One file, so that a column which several models have is described once, under an anchor.

seeds:
  - name: aliases
    description: Other names for towns and categories. Glaneur adds its list of categories, and the user's aliases.
    config:
      column_types: {field: text, alias: text, name: text, is_own: boolean}
    columns:
      - {name: field, description: "venue, city or category."}
      - {name: alias, description: "A spelling that sources use. Case, accents and punctuation do not count."}
      - {name: name, description: The name to publish instead.}
      - {name: is_own, description: "Whether it comes from the user's file, which wins."}

models:
  - name: events_members
    description: >
      One row for each current record, with the cluster that it belongs to. A stale copy of a removed event has none.
    config: {contract: {enforced: true}}
    columns:
      - &document_id {name: document_id, data_type: bigint, description: The document.}
      - &part {name: part, data_type: text, description: "With the document, the record's lasting identity."}
      - &reading_id {name: reading_id, data_type: bigint, description: The reading that holds the record.}
      - &cluster_id {name: cluster_id, data_type: text, description: The cluster. Publishing turns clusters into lasting ids.}
      - {name: weight, data_type: integer, description: How much the record counts when clusters compete for an id.}

  - name: events
    description: >
      One row for each cluster. Each field comes from the best record that states it.
    config: {contract: {enforced: true}}
    columns:
      - <<: *cluster_id
        constraints: [{type: primary_key}]
      - &title {name: title, data_type: text, description: The event's name.}
      - &start_date {name: start_date, data_type: date, description: "The first day, local to the place."}
      - &start_time {name: start_time, data_type: text, description: "The start, as HH:MM."}
      - &end_date {name: end_date, data_type: date, description: "The last day, if it is not the first."}
      - &end_time {name: end_time, data_type: text, description: "The end, as HH:MM."}
      - &timezone {name: timezone, data_type: text, description: The IANA name of the zone that the dates and times are in.}
      - &opening_hours {name: opening_hours, data_type: text, description: "When a range is open, in the source's words."}
      - &status {name: status, data_type: text, description: "scheduled, cancelled, postponed or sold_out."}
      - &venue {name: venue, data_type: text, description: The name of the place.}
      - &address {name: address, data_type: text, description: The street address.}
      - &postcode {name: postcode, data_type: text, description: The postcode.}
      - &city {name: city, data_type: text, description: The town.}
      - &latitude {name: latitude, data_type: numeric, description: Degrees north.}
      - &longitude {name: longitude, data_type: numeric, description: Degrees east.}
      - &price_min {name: price_min, data_type: numeric, description: "The lowest price, and 0 if free."}
      - &price_max {name: price_max, data_type: numeric, description: The highest price.}
      - &currency {name: currency, data_type: text, description: The ISO 4217 code of the prices.}
      - &is_free {name: is_free, data_type: boolean, description: Whether entry is free.}
      - &price_text {name: price_text, data_type: text, description: The prices in the source's words.}
      - &booking_url {name: booking_url, data_type: text, description: Where to book.}
      - &booking_contact {name: booking_contact, data_type: text, description: Whom to call or write to.}
      - &category {name: category, data_type: text, description: "A name from the list of categories, or `other`."}
      - &audience {name: audience, data_type: text, description: Whom it is for.}
      - &description {name: description, data_type: text, description: What the source says about it.}
      - &image {name: image, data_type: text, description: The address of its picture.}
      - &image_credit {name: image_credit, data_type: text, description: Who made the picture.}
      - &category_text {name: category_text, data_type: text, description: The category in the source's words.}
      - &series_id {name: series_id, data_type: text, description: Shared by one page's performances of one title.}
      - {name: field_sources, data_type: jsonb, description: "For each field that has a value, the site that it comes from."}
      - {name: disagreements, data_type: jsonb, description: "For the date, the time and the status, what each site says, where they differ."}

  - name: events_changes
    description: >
      The documents that the last build found changed, or whose events it made again, some of them twice.
      Publishing looks at no others.
    columns: [*document_id]

  - name: stg_events__documents
    description: >
      One row for each document that has, or once had, a current reading. Its reading, fetch, address and pins are
      null once it is gone.
    columns: [
      *document_id, *reading_id,
      {name: fetch_id, description: The fetch that the reading was made from.},
      &site {name: site, description: The site that lists the document.},
      &document_key {name: document_key, description: The document's key within its site.},
      &url {name: url, description: The document's address.},
      {name: pins, description: "The pin of each record that a person has merged or split, by part."},
      &is_excluded {name: is_excluded, description: Whether a person has excluded the site.},
      {name: was_read_again, description: Whether it has several accepted readings.},
      &built_at {name: built_at, description: The build that last wrote the row.},
    ]

  - name: stg_events__history
    description: One row for each record of each accepted reading, of the changed documents that have several.
    columns: [
      *document_id, *part, *reading_id,
      {name: fetched_at, description: When the bytes behind the reading were fetched.},
      {name: in_series, description: Whether the reading has another sitting of this title.},
      &fields {name: fields, description: The record's values as JSON.},
      {name: replaced, description: "Its values in the reading before, if the source has since edited them."},
      {name: is_last, description: Whether no later reading holds the record.},
    ]

  - name: stg_events__former_sittings
    description: One row for each date and time that one of those records has left, with what it said then.
    columns: [
      *document_id, *part, *reading_id, *fields,
      &left_at {name: left_at, description: "For a former sitting, when the source was last seen to leave it."},
      &moved_to_date {name: moved_to_date, description: "For a former sitting, the record's latest date."},
      &moved_to_time {name: moved_to_time, description: "For a former sitting, the record's latest time."},
    ]

  - name: stg_events__records
    description: >
      One row for each record of the documents that this build found changed, and for each of their former sittings,
      typed, with its text repaired.
    columns: [
      *document_id, *part, *reading_id, *site, *document_key, *url, *is_excluded, *title, *start_date,
      *start_time, *end_date, *end_time, *timezone, *opening_hours, *status, *venue, *address, *postcode, *city,
      *latitude, *longitude, *price_min, *price_max, *currency, *is_free, *price_text, *booking_url,
      *booking_contact, *category, *audience, *description, *image, *image_credit, *built_at,
      &record_id {name: record_id, description: "A hash of the site, the key and the part, the same on every machine."},
      &pin {name: pin, description: Set where a person has merged or split the record.},
      *left_at, *moved_to_date, *moved_to_time,
      &former_of {name: former_of, description: "For a former sitting, the record that has left it."},
      &listed_at {name: listed_at, description: When the record was first fetched.},
      &edited_at {name: edited_at, description: "When the source last changed each group of fields, in Unix time."},
      {name: was_in_series, description: Whether its page has ever listed it with other sittings of its title.},
      &defaulted {name: defaulted, description: "The fields that the connector supplied, and the page did not state."},
    ]

  - name: int_events__normalised
    description: >
      One row for each current record and each sitting that was moved, with the usual names of its place, zone and
      category, and its prices in order.
    columns: [
      *record_id, *document_id, *part, *reading_id, *site, *document_key, *url, *pin, *is_excluded, *listed_at,
      *edited_at, *defaulted, *title, *start_date, *start_time, *end_date, *end_time, *timezone,
      *opening_hours, *status, *venue, *address, *postcode, *city, *latitude, *longitude, *price_min,
      *price_max, *currency, *is_free, *price_text, *booking_url, *booking_contact, *category, *audience,
      *description, *image, *image_credit, *category_text, *series_id, *built_at, *former_of,
      *moved_to_date, *moved_to_time,
      &moved_at {name: moved_at, description: When the record was last seen to move.},
      &is_removed {name: is_removed, description: "For a former sitting, whether its record is no longer listed."},
      &has_notice {name: has_notice, description: Whether the title announces a status.},
      &is_range {name: is_range, description: Whether it lasts several days.},
    ]

  - name: int_events__places
    description: >
      One row for each venue, address and town among the records that changed.
    columns: [
      *venue, *address, *city,
      &town_words {name: town_words, description: The words of the town.},
      &venue_words {name: venue_words, description: "The words of the venue, without its address."},
      &building_key {name: building_key, description: "The venue's words without the room's, sorted and joined."},
      &room_words {name: room_words, description: "The words of a room, where the venue sets it apart from its building."},
      &street_words {name: street_words, description: The number and the name of the street.},
      &names_building {name: names_building, description: "False for a room or a town alone, and for no venue."},
      &venue_key {name: venue_key, description: "The venue's words, sorted and joined."},
    ]

  - name: int_events__keyed
    description: >
      One row for each record or former sitting that may be matched, with all that it is compared on.
    columns: [
      *record_id, *document_id, *site, *pin, *is_range, *start_date, *venue_words, *venue_key, *names_building,
      *street_words, *town_words, *latitude, *longitude, *built_at, *former_of, *is_removed, *listed_at, *moved_at,
      *moved_to_date,
      {name: moved_to_minute, description: "For a former sitting, the record's latest start in minutes."},
      {name: is_off, description: Whether it is cancelled or postponed.},
      {name: declares_venue, description: Whether the venue comes from the connector.},
      {name: is_performance, description: Whether it is one of several timed sittings on a page.},
      &last_date {name: last_date, description: "The last day of a range, or else the only day."},
      &start_minute {name: start_minute, description: The start in minutes after midnight.},
      {name: end_minute, description: The end in minutes after midnight.},
      {name: starts_at, description: "The start as an instant, where the zone is known."},
      {name: title_words, description: The words of the title that carry meaning.},
      {name: wrapping, description: The words of the place and of the presenter.},
      {name: marks, description: The title's words that tell neighbouring events apart.},
      {name: spelling, description: "The title's letters and digits, in order."},
      {name: title_key, description: "The title's words without their wrapping, sorted and joined."},
      {name: town_is_default, description: Whether the town comes from the connector.},
      {name: heading, description: The title's words before a colon or a dash or a quotation.},
      {name: has_parts, description: Whether punctuation or a joining word sets the title out in parts.},
      *room_words, *building_key,
      {name: short_key, description: "For a range, the key of its title without the subtitle."},
      {name: pages, description: Hashes of the web pages that the record links to.},
      {name: blocks, description: Hashes of the day and a word or a place. Records that share one are compared.},
    ]

  - name: int_events__entries
    description: One row for each block of each record, so that an index can find a block's records.
    columns: [*record_id, *document_id, &block {name: block, description: The block.}]

  - name: int_events__crowded_blocks
    description: >
      One row for each block that is, or once was, too full to be used.
    columns: [
      *block, *built_at,
      {name: is_crowded, description: Whether it holds too many records to be used.},
      {name: document_ids, description: "Its documents, when it last filled up or thinned out."},
    ]

  - name: int_events__candidates
    description: >
      One row for each pair of records that this build must compare.
    columns: [
      *record_id,
      &other_id {name: other_id, description: The other record.},
    ]

  - name: int_events__compared
    description: >
      One row for each candidate pair whose times allow a match, with a verdict on its titles, times and places.
    columns: [
      *record_id, *document_id, *other_id,
      &other_document_id {name: other_document_id, description: The other record's document.},
      *former_of, {name: other_former_of, description: The same for the other.},
      {name: same_site, description: Whether one site lists both.},
      {name: pinned_apart, description: Whether people have put them in different groups.},
      {name: same_end, description: Whether they end at the same time. Null if one does not say.},
      &same_page {name: same_page, description: "Whether two sites link to one page, under titles of which one holds the other."},
      &minutes_apart {name: minutes_apart, description: The gap between their starts.},
      &times {name: times, description: "same, near, loose, unknown or inside."},
      &places {name: places, description: "same, within, town, unknown or different."},
      {name: shared_words, description: How many words the titles share.},
      {name: other_words, description: How many words only one title has.},
      &titles {name: titles, description: "same, within, narrower, shortened, close, described, overlapping, related or different."},
      {name: has_parts, description: Whether either title is set out in parts.},
    ]

  - name: int_events__matches
    description: >
      One row for each direction of each pair that could be one event.
    columns: [
      *record_id, *document_id, *other_id, *other_document_id, *built_at, *titles, *times, *places, *same_page,
      *minutes_apart,
      {name: former_id, description: "The record's former sitting, if that is what matches."},
      {name: other_former_id, description: The same for the other.},
      &is_doubtful {name: is_doubtful, description: Whether a person should look if the two end up apart.},
      &score {name: score, description: "Up to 1000. 0 if they only fit each other, -1 if they only look alike, -2 if a former sitting matches, and null for a match that has just lapsed."},
    ]

  - name: events_pairs
    description: >
      One row for each direction of each pair of records that match or nearly do. The backoffice shows them.
    columns: [
      *document_id, *part, *other_document_id, *is_doubtful,
      {name: other_part, description: The other record's part.},
      {name: is_match, description: Whether the rules take them for one event.},
      {name: reasons, description: "The verdicts on their titles, times and places."},
    ]

  - name: int_events__neighbours
    description: >
      One row for each match that is connected, however far, to one that changed, with the other record's pin
      and days. A record that has lost all its matches has one row of nulls.
    columns: [
      *record_id, *other_id, *score, *pin, *is_range, *start_date, *last_date
    ]

  - name: int_events__links
    description: >
      One row for each of those matches that no rival beats.
    columns: [
      *record_id, *other_id, *score, *pin, *is_range, *start_date, *last_date
    ]

  - name: int_events__anchored
    description: One row for each record that changed or has such a match, with its cluster.
    columns: [
      *record_id, *document_id, *part, *reading_id, *cluster_id,
      &length_in_days {name: length_in_days, description: "From a range's first day to its last, or else 0."},
      &anchor_id {name: anchor_id, description: The record that it joins.},
    ]

  - name: int_events__claims
    description: >
      One row for each record of the clusters in which a former sitting has a match, and for each removed record
      whose former sitting has one, with the latest sitting that it gave.
    columns: [
      *record_id, *anchor_id, *cluster_id, *document_id, *site, *is_removed, *is_range, *start_date, *start_minute,
      *moved_at,
      {name: authority, description: How sure it is that the site is the venue's own.},
      {name: stated_since, description: Since when it has given this sitting.},
    ]

  - name: int_events__stale_copies
    description: One row for each record that gives another date or time than the one to be believed for its event.
    columns: [*record_id, {name: leader_id, description: The record to be believed.}]

  - name: int_events__followed
    description: One row for each anchored record, with its cluster once stale copies have followed their leaders.
    columns: [*record_id, *document_id, *part, *reading_id, *length_in_days, *cluster_id]

  - name: int_events__clusters
    description: >
      One row for each record, with its cluster, which is null once the record or its leader is gone.
    columns: [
      *record_id, *document_id, *part, *reading_id, *length_in_days, *cluster_id, *built_at,
      {name: former_cluster_id, description: The cluster that it was in before.},
    ]

  - name: int_events__venue_sites
    description: >
      One row for each site.
    columns: [
      *site, *built_at,
      {name: authority, description: "1 if most of its records name one place, 2 if it also bears that name, else 0."},
    ]

  - name: int_events__ranked
    description: >
      One row for each record of the clusters that changed, ranked as a source of fields.
    columns: [
      *cluster_id, *site, *defaulted, *edited_at, *has_notice, *title, *start_date, *start_time, *end_date, *end_time,
      *timezone, *opening_hours, *status, *venue, *address, *postcode, *city, *latitude, *longitude, *price_min,
      *price_max, *currency, *is_free, *price_text, *booking_url, *booking_contact, *category, *audience,
      *description, *image, *image_credit, *category_text, *series_id,
      {name: is_day_of_range, description: Whether it is a day that a range has taken in.},
      {name: sitting, description: "same, or `other time` or `other day` where it does not give the event's own."},
      {name: site_authority, description: How sure it is that the site is the venue's own.},
      {name: preference, description: "The record's rank in its cluster, from 1."},
    ]

exposures:
  - name: events_export
    label: glaneur export events
    description: JSON Lines, CSV, iCalendar and JSON-LD, on standard output.
    type: application
    owner: {name: Glaneur}
    depends_on: [ref('events'), ref('events_members')]
  - name: events_feeds
    label: Feeds in S3
    description: The same four formats under feeds/, replaced after each change.
    type: application
    owner: {name: Glaneur}
    depends_on: [ref('events'), ref('events_members')]
  - name: events_webhook
    label: Signed webhooks
    description: A message for each event that is created, updated, cancelled, merged or withdrawn.
    type: application
    owner: {name: Glaneur}
    depends_on: [ref('events'), ref('events_members')]
