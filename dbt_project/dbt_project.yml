name: glaneur
config-version: 2
profile: glaneur

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ create_text_functions() }}"

models:
  glaneur:
    +materialized: table
    # Each model reads one that was made a moment ago, of which the planner would know nothing.
    +post-hook: "{{ analyze() }}"
    +pre-hook: "{{ plan_for_bulk() }}"
    staging: &in_place
      +meta: {in_place: true}
    intermediate: *in_place
    marts: *in_place

seeds:
  glaneur:
    aliases:
      # Each dataset adds its own lines to the seed.
      +alias: "{{ env_var('DBT_DATASET', 'events') }}_aliases"
