"""The recommenders by their definitions: one query at a time, exact cosines, and Surprise's own `predict`."""

from collections import Counter
from fractions import Fraction
from math import sqrt

from surprise import SVD, Dataset, Reader


class SlowRecommender:
    def __init__(self, catalogue, seed):
        self.genres = {}
        self.counts = {}
        for film in catalogue.films.itertuples():
            self.genres[film.movie] = set(film.genres)
            self.counts[film.movie] = Counter()
            for field in ("cast", "directors", "genres", "keywords"):
                for name in getattr(film, field) or ():
                    self.counts[film.movie][field, name] += 1
        dataset = Dataset.load_from_df(catalogue.ratings, Reader(rating_scale=(0.5, 5)))
        self.svd = SVD(random_state=seed).fit(dataset.build_full_trainset())

    def squared_cosine(self, one, other):
        a, b = self.counts[one], self.counts[other]
        dot = sum(a[token] * b[token] for token in a)
        if dot == 0:
            return Fraction(0)
        return Fraction(dot * dot, sum(n * n for n in a.values()) * sum(n * n for n in b.values()))

    def nearest(self, movie):
        others = [other for other in self.counts if other != movie]
        return sorted(others, key=lambda other: (-self.squared_cosine(movie, other), other))[:20]

    def rating(self, user, movie):
        return self.svd.predict(user, movie).est

    def hybrid(self, user, movie):
        return sorted(self.nearest(movie), key=lambda other: -round(self.rating(user, other), 9))[:10]

    def variety(self, user, movie):
        offers = []
        for other in self.nearest(movie):
            offers.append((other, self.rating(user, other) + 2 * sqrt(self.squared_cosine(movie, other))))
        for genre in sorted(set().union(*self.genres.values())):
            members = [film for film in self.genres if genre in self.genres[film]]
            members.sort(key=lambda film: (-round(self.rating(user, film), 9), film))
            offers += [(film, self.rating(user, film)) for film in members[:3]]
        picked, covered = [], set()
        while len(picked) < 10:
            left = [(film, appeal) for film, appeal in offers if film != movie and film not in picked]
            widening = [(film, appeal) for film, appeal in left if self.genres[film] - covered]
            film, _ = max(widening or left, key=lambda offer: round(offer[1], 9))
            picked.append(film)
            covered |= self.genres[film]
        return picked
