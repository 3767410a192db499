import csv
import io
import pickle

import pytest

from recommenders import CatalogueError, load_catalogue


def table(*rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def named(*names):
    return [{"name": name} for name in names]


def crew(number, gender, job="Director"):
    return {"name": f"{job} {number}", "job": job, "gender": gender}


LINKS = "movieId,imdbId,tmdbId\n1,01,10\n2,02,20\n3,03,\n4,04,40\n"
RATINGS = "userId,movieId,rating,timestamp\n7,1,4.5,0\n8,2,0.5,0\n"
TMDB = {
    "keywords.csv": table(("id", "keywords"), (10, named("independent film", "a thief's café")), (20, []), (40, "")),
    "credits.csv": table(
        ("cast", "crew", "id"),
        (named("Actor 1", "Actor 2", "Actor 1"), [crew(1, 1), crew(2, 0), crew(1, 1), crew(3, 2, "Editor")], 10),
        ([], [crew(4, 1, "Editor")], 20),
    ),
}
MOVIELENS = TMDB | {
    "links.csv": LINKS,
    "ratings.csv": RATINGS,
    "movies.csv": table(
        ("movieId", "title", "genres"),
        (2, "NA", "(no genres listed)"),
        (1, "Café, The", "Action|IMAX|Drama"),
        (3, "Third", "War"),
        (4, "Fourth", "War"),
    ),
}
KAGGLE = TMDB | {
    "links_small.csv": LINKS,
    "ratings_small.csv": RATINGS,
    "movies_metadata.csv": table(
        ("adult", "genres", "id", "original_title", "overview", "runtime", "poster", "release_date", "title"),
        (False, named("Action", "Drama"), 10, "Le Café", "Two\nlines", 90, "", "2001-01-01", "Café, The"),
        (False, [], 20, "NA", "", 90, "", "2002-01-01", "NA"),
    )
    + "False,[{'name': 'War'}],40,Fourth,Cut \r in two,90,2004-01-01,,Fourth\n",
}
FILMS = [
    (
        1,
        "Café, The",
        ("Action", "Drama"),
        ("independent film", "a thief's café"),
        ("Director 1", "Director 2"),
        (1, 0),
        ("Actor 1", "Actor 2"),
    ),
    (2, "NA", (), (), (), None, ()),
    (3, "Third", ("War",), None, None, None, None),
    (4, "Fourth", ("War",), None, None, None, None),
]


def load(folder, files):
    for name, content in files.items():
        if content is not None:
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_catalogue(folder)


def rows(frame):
    return list(frame.itertuples(index=False, name=None))


def plus(name, text, files=MOVIELENS):
    return files | {name: files[name] + text}


SAVED = {
    "plainly": str.encode,
    "with a BOM": lambda text: text.encode("utf-8-sig"),
    "with CRLF": lambda text: text.replace("\n", "\r\n"),
    "as UTF-16": lambda text: text.encode("utf-16"),
    "as Windows-1252": lambda text: text.encode("cp1252"),
    "with blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "with semicolons": lambda text: "".join(";".join(row) + "\n" for row in csv.reader(io.StringIO(text))),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED.keys())
def test_movielens_layout(tmp_path, save):
    catalogue = load(tmp_path, {name: save(text) for name, text in MOVIELENS.items()})
    assert list(catalogue.films) == ["movie", "title", "genres", "keywords", "directors", "director_genders", "cast"]
    assert rows(catalogue.films) == FILMS
    assert catalogue.ratings.to_dict("list") == {"user": [7, 8], "movie": [1, 2], "rating": [4.5, 0.5]}
    assert catalogue.notes == (
        "keywords.csv: no record for 1 film (id 3), whose keywords are unknown.",
        "credits.csv: no record for 2 films (ids 3, 4), whose credits are unknown.",
    )


@pytest.mark.parametrize("suffix", ["_small", ""])
def test_kaggle_layout_with_a_record_cut_in_two(tmp_path, suffix):
    catalogue = load(tmp_path, {name.replace("_small", suffix): text for name, text in KAGGLE.items()})
    assert rows(catalogue.films) == [FILMS[0], FILMS[1], FILMS[3]]
    assert rows(catalogue.ratings) == [(7, 1, 4.5), (8, 2, 0.5)]
    assert catalogue.notes[:3] == (
        "movies_metadata.csv: the record on line 5 is cut short, so its original title is used.",
        "movies_metadata.csv: the record on line 6 is broken, with a date as its id, and was skipped.",
        "movies_metadata.csv: no record for 1 linked film (id 3), left out for want of a title.",
    )


NOTED = {
    "a repeat": (plus("keywords.csv", "20,[]\n"), "merged 1 record (id 20)"),
    "a repeat that differs": (plus("keywords.csv", "10,[]\n"), "skipped 1 record (id 10) at odds"),
    "a film listed twice": (plus("movies.csv", "3,Other,War\n"), "skipped 1 record (id 3) at odds"),
    "credits of no film": (plus("credits.csv", "[],[],99\n"), "1 record (id 99) that no film links to"),
    "a link of no film": (plus("links.csv", "9,09,90.0\n"), "1 link (id 9) whose film is not in"),
    "ratings of no film": (plus("ratings.csv", "7,9,3,0\n8,9,3,0\n"), "2 ratings of 1 unknown film (id 9)"),
    "a second rating": (MOVIELENS | {"ratings.csv": RATINGS.replace("7,", "7,1,1,0\n7,")}, "rates again"),
    "a very long cell": (plus("credits.csv", f"[{' ' * 200_000}],[],99\n"), "(id 99)"),
}


@pytest.mark.parametrize(("files", "note"), NOTED.values(), ids=NOTED.keys())
def test_what_is_skipped_is_noted(tmp_path, files, note):
    catalogue = load(tmp_path, files)
    assert rows(catalogue.films) == FILMS
    assert rows(catalogue.ratings) == [(7, 1, 4.5), (8, 2, 0.5)]
    assert sum(note in sentence for sentence in catalogue.notes) == 1


def test_kaggles_small_ratings_are_preferred(tmp_path):
    catalogue = load(tmp_path, KAGGLE | {"links.csv": LINKS, "ratings.csv": RATINGS + "9,1,1,0\n"})
    assert len(catalogue.ratings) == 2
    assert "left links.csv, ratings.csv unread" in catalogue.notes[0]


def test_an_accent_far_down_a_windows_file(tmp_path):
    movies = MOVIELENS["movies.csv"].encode("ascii", "replace") + b"\n" * 300_000 + "9,Zoë,War\n".encode("cp1252")
    assert rows(load(tmp_path, MOVIELENS | {"movies.csv": movies}).films)[-1][:2] == (9, "Zoë")


def test_two_films_may_share_a_tmdb_record(tmp_path):
    catalogue = load(tmp_path, plus("links_small.csv", "5,05,10\n", KAGGLE))
    assert rows(catalogue.films)[-1] == (5, *FILMS[0][1:])


FAULTS = {
    "no file": ("credits.csv", None, 0, "no such file"),
    "no links": ("links.csv", None, 0, "no such file"),
    "an empty file": ("keywords.csv", "", 0, "is empty"),
    "not text": ("movies.csv", b"\x1f\x8b\x81\x8d", 0, "not text"),
    "no films": ("movies.csv", "movieId,title,genres\n", 0, "no film"),
    "no ratings": ("ratings.csv", "userId,movieId,rating\n", 0, "is rated"),
    "no column": ("links.csv", "movieId,imdbId\n1,1\n", 1, "no column `tmdbId`"),
    "a column twice": ("links.csv", "movieId,tmdbId,tmdbId\n", 1, "more than one column `tmdbId`"),
    "a broken id": ("links.csv", LINKS + "5,05,1.5\n", 6, "`tmdbId` should be a whole number, but is '1.5'"),
    "a huge id": ("ratings.csv", RATINGS + "9" * 30 + ",1,3,0\n", 4, "whole number"),
    "a rating off the scale": ("ratings.csv", RATINGS + "9,1,7,0\n", 4, "from 0.5 to 5"),
    "a rating of nan": ("ratings.csv", RATINGS + "9,1,nan,0\n", 4, "from 0.5 to 5"),
    "a short record": ("ratings.csv", RATINGS + "9,1\n", 4, "this record has 2"),
    "an unquoted comma": ("movies.csv", 'movieId,title,genres\n1,"A\nB",War\n2,Kite, The,War\n', 4, "has 4"),
    "an open quote": ("movies.csv", 'movieId,title,genres\n1,"Kite,War\n2,Ferry,War\n', 2, "not CSV"),
    "a cut literal": ("keywords.csv", "id,keywords\n10,[{'name': 'a\n", 2, "should be a list"),
    "code for a literal": ("keywords.csv", "id,keywords\n10,[dict(name='a')]\n", 2, "should be a list"),
    "a list of texts": ("keywords.csv", "id,keywords\n10,['a']\n", 2, "should be a list"),
    "deep nesting": ("keywords.csv", f"id,keywords\n10,{'[' * 5000}{']' * 5000}\n", 2, "should be a list"),
    "a gender in words": ("credits.csv", table(("cast", "crew", "id"), ([], [crew(1, "F")], 10)), 2, "not 'F'"),
    "Kaggle: a broken id": ("movies_metadata.csv", "id,title,genres\nten,Kite,[]\n", 2, "whole number"),
    "Kaggle: cut before the genres": ("movies_metadata.csv", "id,title,genres\n10,Kite\n", 2, "cut short"),
}


@pytest.mark.parametrize(("name", "content", "line", "words"), FAULTS.values(), ids=FAULTS.keys())
def test_a_fault_is_located(tmp_path, name, content, line, words):
    with pytest.raises(CatalogueError) as caught:
        load(tmp_path, (MOVIELENS if name in MOVIELENS else KAGGLE) | {name: content})
    error = caught.value
    assert (error.path, error.line) == (str(tmp_path / name), line)
    assert words in error.message
    assert error.hint
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_folder_must_be_one(tmp_path):
    with pytest.raises(CatalogueError, match="no such folder"):
        load_catalogue(tmp_path / "films")
    (tmp_path / "films").touch()
    with pytest.raises(CatalogueError, match="not a folder"):
        load_catalogue(str(tmp_path / "films"))


@pytest.mark.parametrize("cell", ["3.5", '"3,5"', "3.50E+00", " 3.5 "])
def test_a_rating_however_it_is_spelled(tmp_path, cell):
    assert rows(load(tmp_path, plus("ratings.csv", f"9,1,{cell},0\n")).ratings)[-1] == (9, 1, 3.5)
