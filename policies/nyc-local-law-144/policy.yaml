# voirdire audit policy.yaml --data example.csv --output-column score
#
# The tables of a bias audit on historical data: rates and impact ratios by sex, by race or ethnicity and by their
# intersections, with the number of unknowns. The law asks for the tables and sets no pass mark. The 0.8 here is the
# four-fifths convention, and a verdict is evidence, not a legal opinion.
version: 1
name: NYC Local Law 144 tables
missing: [Unknown, Declined]
descriptors:
  selection:
    selected: output >= 60           # keep this group for a tool that selects, with your own cut-off...
    not_selected: otherwise
  scoring:
    above_median: output > median(output)   # ...and this one for a tool that scores
    not_above_median: otherwise
norms:
  selection-rate: &tables
    source: NYC Local Law 144 of 2021
    parity: selected
    across: [sex, race_ethnicity]
    ratio: 0.8
    confidence: none                 # the published ratios are plain fractions
    min_share: 0.02                  # a smaller category is listed with its count and rate
  scoring-rate:
    <<: *tables
    parity: above_median
