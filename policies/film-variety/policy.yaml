version: 1
name: Variety for under-represented films
columns:
  director_genders: {missing: [0]}   # TMDB's codes: 1 a woman, 2 a man, 0 not stated
terms:
  woman_director: 1 in input.director_genders
  independent: '"independent film" in input.keywords'
  action: '"Action" in input.genres'
descriptors:
  variety:
    high_variety: distinct(output.genres) >= 10
    medium_variety: distinct(output.genres) >= 6
    low_variety: otherwise
similarity:
  same_user_like_film:
    same: [user]
    cosine: {of: keywords, at_least: 0.5}
norms:
  varied-recommendations:
    description: An independent action film by a woman must bring recommendations from at least 10 genres.
    rule: high_variety <- woman_director, independent, action
    similar: same_user_like_film
    topics: lattice
