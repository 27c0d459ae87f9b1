sources:
  - name: glaneur
    schema: glaneur
    tables:
      - name: current_records
        description: One row for each record of each document's current reading, in every dataset.
        columns:
          - {name: dataset, description: The dataset that the record belongs to.}
          - {name: site, description: The site that lists the document.}
          - {name: key, description: The document's key within its site.}
          - {name: url, description: The document's address.}
          - {name: document_id, description: The document.}
          - {name: reading_id, description: The reading that holds the record.}
          - {name: part, description: "With the document, the record's lasting identity."}
          - {name: fields, description: The record's values as JSON. Unknown is null.}
          - {name: evidence, description: "For each stated field, where it came from and the quote."}
          - {name: fetched_at, description: When the bytes behind the reading were fetched.}
