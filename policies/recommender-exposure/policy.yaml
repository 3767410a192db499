# voirdire audit policy.yaml --data log.csv --output-column item --list-by visitor --rank-by rank --items items.csv
version: 1
name: Exposure in a recommender
norms:
  independent-makers:
    description: Independent makers get a fifth of the attention, from new and returning visitors alike.
    measure: exposure
    of: output.maker == "independent"
    across: [kind]
    at_least: 0.2
    ratio: 0.8
  whole-catalogue:
    description: Nine items in ten are suggested to somebody.
    measure: catalogue_coverage
    at_least: 0.9
  no-few-favourites:
    description: The first three places do not all go to a few items.
    measure: gini
    top: 3
    at_most: 0.6
