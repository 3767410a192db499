"""A small made-up catalogue, for running with no download.

Films come in scenes that share genres, keywords and people, and a user's ratings follow a taste in genres.
"""

from random import Random

import pandas as pd

from .catalogue import RATING_SCALE, Catalogue, Film, film_table

_FILMS = 480
_USERS = 40
_DIRECTORS_A_SCENE = 10
_ACTORS_A_SCENE = 25
# The paper's class is rare in real data, and chance alone would often leave it empty in so few films.
_INDEPENDENT_ACTION_FILMS_BY_WOMEN = 5
_INDEPENDENT = "independent film"
_WOMAN, _MAN, _NOT_STATED = 1, 2, 0

# A scene's main genre, the genres that often go with it, and its keywords.
_SCENES = (
    ("Action", "Thriller Crime Adventure", "chase,heist,revenge,martial arts,explosion,undercover,hostage"),
    ("Sci-Fi", "Action Adventure Thriller", "space,robot,time travel,alien,dystopia,clone,experiment"),
    ("Comedy", "Romance Drama Musical", "wedding,road trip,friendship,office,mix-up,holiday,party"),
    ("Drama", "Romance Crime War", "grief,small town,coming of age,illness,divorce,trial,poverty"),
    ("Horror", "Thriller Mystery Fantasy", "ghost,curse,monster,cabin,nightmare,ritual,survival"),
    ("Children", "Animation Fantasy Adventure Musical", "magic,talking animal,school,dragon,toy,quest,orphan"),
    ("Crime", "Film-Noir Mystery Drama", "detective,murder,corruption,blackmail,gangster,alibi,prison"),
    ("Romance", "Drama Comedy Musical", "first love,letter,affair,reunion,dance,jealousy,summer"),
    ("War", "Drama Action", "soldier,siege,resistance,submarine,veteran,spy,refugee"),
    ("Western", "Adventure Action Drama", "sheriff,outlaw,frontier,ranch,duel,gold rush,railway"),
    ("Documentary", "Musical War", "nature,biography,politics,concert,sport,archive,science"),
)
_COMMON_KEYWORDS = ("family", "based on a novel", "sequel", "city", "betrayal", "secret", "winter", "journey")
_GENRES = sorted({genre for main, others, _ in _SCENES for genre in (main, *others.split())})
_ADJECTIVES = (
    "Amber Borrowed Brittle Copper Crooked Distant Eleventh Folded Gilded Hollow Idle Lopsided "
    "Muffled Northern Paper Patient Restless Rusted Salted Sleepless Tangled Unlit Velvet Wayward"
)
_NOUNS = (
    "Almanac Anchor Causeway Compass Estuary Ferry Furnace Harbour Kite Lantern Ledger Meridian "
    "Orchard Parade Pendulum Quarry Semaphore Staircase Telegram Thicket Tramline Turnstile Viaduct Weathervane"
)


def generate_catalogue(seed: int = 0) -> Catalogue:
    """480 films and 40 users, the same for the same seed. No film or person in it is real."""
    random = Random(seed)
    films = _films(random)
    return Catalogue(film_table(films), _ratings(random, films))


def _films(random: Random) -> list[Film]:
    titles = [f"The {adjective} {noun}" for adjective in _ADJECTIVES.split() for noun in _NOUNS.split()]
    genders = random.choices((_WOMAN, _MAN, _NOT_STATED), (12, 70, 18), k=len(_SCENES) * _DIRECTORS_A_SCENE)
    action_director = random.randrange(_DIRECTORS_A_SCENE)
    genders[action_director] = _WOMAN
    women = [director for director, gender in enumerate(genders) if gender == _WOMAN]
    action_scenes = [n for n, (main, others, _) in enumerate(_SCENES) if "Action" in (main, *others.split())]
    rare = set(random.sample(range(1, _FILMS + 1), _INDEPENDENT_ACTION_FILMS_BY_WOMEN))

    films = []
    for movie, title in enumerate(random.sample(titles, _FILMS), start=1):
        scene = random.choice(action_scenes) if movie in rare else random.randrange(len(_SCENES))
        main, others, themes = _SCENES[scene]
        genres = {main, *(genre for genre in others.split() if random.random() < 0.35)}
        if random.random() < 0.15:
            genres.add(random.choice(_GENRES))
        keywords = random.sample(themes.split(","), random.randint(1, 4))
        keywords += random.sample(_COMMON_KEYWORDS, random.randint(0, 2))
        directors = _people(random, scene, _DIRECTORS_A_SCENE, 2 if random.random() < 0.06 else 1)
        if movie in rare:
            genres.add("Action")
            directors = [random.choice(women)]
        if movie in rare or random.random() < 0.08:
            keywords.append(_INDEPENDENT)
        film = Film(
            movie,
            f"{title} ({random.randint(1970, 2016)})",
            tuple(sorted(genres)),
            tuple(keywords),
            tuple(f"Director {director + 1}" for director in directors),
            tuple(genders[director] for director in directors),
            tuple(f"Actor {actor + 1}" for actor in _people(random, scene, _ACTORS_A_SCENE, 3)),
        )
        # As for a film that TMDB lacks.
        if movie not in rare and random.random() < 0.03:
            film = film._replace(keywords=None, directors=None, director_genders=None, cast=None)
        films.append(film)
    return films


def _people(random: Random, scene: int, a_scene: int, count: int) -> list[int]:
    """Mostly a scene's regulars, and now and then those of another."""
    home = scene if random.random() < 0.8 else random.randrange(len(_SCENES))
    return random.sample(range(home * a_scene, (home + 1) * a_scene), count)


def _ratings(random: Random, films: list[Film]) -> pd.DataFrame:
    quality = {film.movie: random.gauss(0, 0.45) for film in films}
    lowest, highest = RATING_SCALE
    rows = []
    for user in range(1, _USERS + 1):
        generosity = random.gauss(3.5, 0.35)
        taste = {genre: random.gauss(0, 0.6) for genre in _GENRES}
        for film in random.sample(films, random.randint(30, 150)):
            liking = sum(taste[genre] for genre in film.genres) / len(film.genres)
            stars = generosity + quality[film.movie] + liking + random.gauss(0, 0.5)
            rows.append((user, film.movie, min(highest, max(lowest, round(stars * 2) / 2))))
    return pd.DataFrame(sorted(rows), columns=["user", "movie", "rating"])
