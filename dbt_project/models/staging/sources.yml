sources:
  - name: glaneur
    schema: glaneur
    description: The tables that Glaneur's stages write. dbt only reads them.
    tables:
      - name: current_records
        description: >
          One row for each record of each document's current reading, in every dataset. It is the simplest start
          for a dataset of your own. A record that waits for a person is left out, and the one that was published
          before it stays.
        config:
          loaded_at_field: fetched_at
          freshness:
            warn_after: {count: 7, period: day}
            error_after: {count: 31, period: day}
        columns:
          - &dataset {name: dataset, description: The dataset that the row belongs to.}
          - &site {name: site, description: The site that lists the document.}
          - &key {name: key, description: The document's key within its site.}
          - &url {name: url, description: The document's address.}
          - &document {name: document_id, description: The document.}
          - &reading {name: reading_id, description: The reading that holds the record.}
          - &part {name: part, description: "With the document, the record's lasting identity."}
          - &fields {name: fields, description: The record's values as JSON. Unknown is null.}
          - &evidence {name: evidence, description: "For each stated field, where it came from and the quote."}
          - &fetched {name: fetched_at, description: When the bytes were fetched.}

      - name: current_readings
        description: One row for each document that is not gone, with its latest accepted reading.
        columns:
          - &reading_id {name: id, description: The reading.}
          - &run {name: run_id, description: The run that made the row.}
          - *document
          - &capture {name: capture_id, description: The capture that was read.}
          - &fetch {name: fetch_id, description: The fetch that gave the bytes.}
          - &recipe {name: recipe, description: The versions and settings of all that made the reading.}
          - &discarded {name: discarded, description: "Why the reading has no record, if it has none."}
          - *dataset
          - *site
          - *key
          - *url

      - name: accepted_readings
        description: One row for each accepted reading, current or not, of each document, gone or not.
        columns:
          - *reading_id
          - *document
          - *fetch
          - *dataset
          - *site
          - *key
          - {name: content_hash, description: The hash of what the document said.}
          - *fetched

      - name: records
        identifier: usable_records
        description: >
          One row for each record of every reading, current or not. A record that waits for a person is left out,
          and the one that was published before it stands in.
        columns:
          - *reading
          - *part
          - {name: part_key, description: What the record's fields would give as its part today.}
          - {name: stated_in, description: "The reading that made it, which for a stand-in is an earlier one."}
          - {name: earlier_fetch_id, description: "For a stand-in, the fetch of that reading."}
          - {name: flags, description: Reasons for a person to look at the record.}
          - *fields
          - *evidence

      - name: fetches
        description: One row for each HTTP exchange.
        config:
          loaded_at_field: fetched_at
          freshness:
            warn_after: {count: 36, period: hour}
            error_after: {count: 3, period: day}
        columns:
          - {name: id, description: The fetch.}
          - *run
          - {name: purpose, description: "listing, document or image."}
          - {name: method, description: The request's method.}
          - {name: url, description: "The address asked for, with its secrets masked."}
          - {name: final_url, description: Where its redirects ended.}
          - {name: request_sha256, description: The hash of the request's body.}
          - {name: request_key, description: The hash of all that tells this request from another.}
          - {name: status, description: The HTTP status.}
          - {name: headers, description: "The response's headers, with their secrets masked."}
          - {name: size, description: The body's length in bytes.}
          - {name: sha256, description: The hash under which the body is kept in S3.}
          - {name: latency_ms, description: How long the answer took.}
          - {name: connector_version, description: The version of the connector that asked.}
          - *fetched

      - name: captures
        description: One row for each capture of a document.
        columns:
          - {name: id, description: The capture.}
          - *fetch
          - {name: locator, description: Where a feed's entry is in its blob.}
          - {name: content, description: "The main content, cleaned."}
          - *document
          - {name: content_hash, description: The hash of what the document said.}

      - name: renamed_documents
        description: One row for each document whose site has been renamed.
        columns:
          - *document
          - {name: first_site, description: The site's name when it first listed the document.}

      - name: touched_documents
        description: A row for each time that a document may have changed since the dataset's last build.
        columns:
          - *dataset
          - *document
          - {name: taken, description: Whether it was there when this build started.}

      - name: pinned_records
        description: One row for each record that a person has merged or split.
        columns:
          - *dataset
          - *document
          - *part
          - {name: pin, description: "Records with the same pin are one item, and those with different pins never are."}

      - name: excluded_sites
        description: One row for each site that a person has excluded from a dataset.
        columns:
          - *dataset
          - {name: site, description: The excluded site.}
