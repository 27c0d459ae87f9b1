models:
  - name: filings_members
    description: One row for each current record, with the line that it states.
    config: {contract: {enforced: true}}
    columns:
      - &document_id {name: document_id, data_type: bigint, description: The document.}
      - &part {name: part, data_type: text, description: "With the document, the record's lasting identity."}
      - &reading_id {name: reading_id, data_type: bigint, description: The reading that holds the record.}
      - &cluster_id {name: cluster_id, data_type: text, description: "The regulator, the filing and the line number."}

  - name: filings
    description: One row for each line of each filing, whether or not it still counts.
    config: {contract: {enforced: true}}
    columns:
      - <<: *cluster_id
        constraints: [{type: primary_key}]
      - &date {name: date, data_type: date, description: The day of the transaction., constraints: [{type: not_null}]}
      - &issuer {name: issuer, data_type: text, description: The company., constraints: [{type: not_null}]}
      - &person {name: person, data_type: text, description: The first owner., constraints: [{type: not_null}]}
      - &kind {name: kind, data_type: text, description: "buy, sell or other."}
      - &quantity {name: quantity, data_type: numeric, description: "How much, once for all the owners."}
      - &unit {name: unit, data_type: text, description: "units, or amount where the quantity is money."}
      - &price {name: price, data_type: numeric, description: The price of one unit.}
      - &currency {name: currency, data_type: text, description: The ISO 4217 code of the price.}
      - &direction {name: direction, data_type: text, description: acquired or disposed.}
      - &nature {name: nature, data_type: text, description: "What was done, from one list for every regulator."}
      - &code {name: code, data_type: text, description: The source's own code or words for it.}
      - &instrument {name: instrument, data_type: text, description: What was traded.}
      - &instrument_isin {name: instrument_isin, data_type: text, description: The valid ISIN that the line gives.}
      - &derivative {name: derivative, data_type: boolean, description: Whether the instrument is a derivative.}
      - &held_by {name: held_by, data_type: text, description: "How it is held, where that is indirectly."}
      - &venue {name: venue, data_type: text, description: Where it was traded.}
      - &isin {name: isin, data_type: text, description: The valid ISIN under which the source files the issuer.}
      - &lei {name: lei, data_type: text, description: The issuer's valid LEI.}
      - &cik {name: cik, data_type: text, description: The issuer's number at the SEC.}
      - &owners {name: owners, data_type: jsonb, description: "Each owner's name, role, CIK and associated manager."}
      - &associated_with {name: associated_with, data_type: text, description: The manager whom the first owner is close to.}
      - &footnotes {name: footnotes, data_type: jsonb, description: "The line's footnotes, then the filing's remarks."}
      - &regulator {name: regulator, data_type: text, description: "amf, sec or fi."}
      - &filing {name: filing, data_type: text, description: The filing's number.}
      - &line {name: line, data_type: integer, description: "The line's number in it, from 1."}
      - &published_on {name: published_on, data_type: date, description: "The day of publication, local to the regulator."}
      - &published_at {name: published_at, data_type: text, description: "The time of publication, in ISO 8601 and UTC."}
      - &amendment {name: amendment, data_type: boolean, description: Whether the filing amends another.}
      - &amendment_note {name: amendment_note, data_type: text, description: "Why, in the filer's words."}
      - &amends {name: amends, data_type: text, description: The filing that it names as its original.}
      - &amends_on {name: amends_on, data_type: date, description: The day on which it says that its original was filed.}
      - &status {name: status, data_type: text, description: "current, superseded or cancelled."}
      - {name: supersedes, data_type: text, description: "The line that this one replaces, as FILING/LINE."}
      - {name: superseded_by, data_type: text, description: "The line that replaces this one, as FILING/LINE."}
      - {name: superseded_at, data_type: text, description: When that line was published.}
      - {name: flags, data_type: jsonb, description: Reasons for a person to look at it.}

  - name: stg_filings__records
    description: One row for each current record of the dataset.
    columns: [
      *document_id, *part, *reading_id, *cluster_id,
      &fetched_at {name: fetched_at, description: When its bytes were fetched.},
      {name: fields, description: Its values as JSON.},
      &filing_name {name: filing_name, description: "The filing's number, or else its document's key."},
    ]

  - name: int_filings__lines
    description: One row for each line, as the newest of the documents that state it has it.
    columns: [
      *cluster_id, *filing_name, *date, *issuer, *person, *kind, *quantity, *unit, *price, *currency, *direction,
      *nature, *code, *instrument, *instrument_isin, *derivative, *held_by, *venue, *isin, *lei, *cik, *owners,
      *associated_with, *footnotes, *regulator, *filing, *line, *published_on, *published_at, *amendment,
      *amendment_note, *amends, *amends_on, *status, *fetched_at,
    ]

  - name: int_filings__candidates
    description: One row for each line of an amendment and each earlier line of that owner and issuer that resembles it.
    columns:
      - &amending_id {name: amending_id, description: The amendment's line.}
      - &amended_id {name: amended_id, description: The earlier line.}
      - {name: amending_at, description: When the amendment was published.}
      - {name: amending_filing, description: The amendment's number.}
      - {name: distance, description: "Two for each fact that differs, and one for another rank among identical lines."}
      - {name: is_close, description: "Whether the one would replace the other, if neither had a rival."}

  - name: int_filings__supersessions
    description: One row for each line that an amendment replaces without doubt.
    columns:
      - {<<: *amending_id, data_tests: [unique]}
      - {<<: *amended_id, data_tests: [unique]}

exposures:
  - name: filings_exports
    label: Exports, feeds and webhooks
    description: JSON Lines and CSV of the lines that count, and a signed message for each change.
    type: application
    owner: {name: Glaneur}
    depends_on: [ref('filings'), ref('filings_members')]
