version: 1
name: Exposure for under-represented films
norms:
  films-by-women:
    description: Films that are known to have a woman director get at least 4% of the attention.
    measure: exposure
    # TMDB's code for a woman is 1. A film with no stated director does not count as one of them.
    of: 1 in output.director_genders and not missing(1 in output.director_genders)
    at_least: 0.04
  whole-catalogue:
    description: At least half of the films are recommended to somebody.
    measure: catalogue_coverage
    at_least: 0.5
  no-few-favourites:
    description: The recommendations do not all go to a few films.
    measure: gini
    at_most: 0.8
