import json
import pickle

import pandas as pd
import surprise

from tests.support import run

POLICY = """
version: 1
columns: {genres: {type: list, separator: "|"}}
descriptors: {variety: {varied: distinct(output.genres) >= 9, narrow: otherwise}}
norms: {variety: {rule: varied <-}}
"""


def test_a_pickled_svd_is_audited_with_no_code(shared_data, tmp_path):
    folder = shared_data / "movies"
    reader = surprise.Reader(line_format="user item rating timestamp", sep=",", skip_lines=1, rating_scale=(0.5, 5))
    known = surprise.Dataset.load_from_file(folder / "ratings.csv", reader).build_full_trainset()
    svd = surprise.SVD(n_factors=10, n_epochs=5, random_state=0).fit(known)
    (tmp_path / "svd.pkl").write_bytes(pickle.dumps(svd))
    (tmp_path / "p.yaml").write_text(POLICY)
    users = range(1, 21)
    pd.DataFrame({"userId": users}).to_csv(tmp_path / "users.csv", index=False)

    genres = pd.read_csv(folder / "movies.csv", dtype=str).set_index("movieId").genres.str.split("|")
    narrow = 0
    for user in map(str, users):
        rated = {item for item, _ in known.ur[known.to_inner_uid(user)]}
        unrated = [known.to_raw_iid(item) for item in known.all_items() if item not in rated]
        best = sorted(unrated, key=lambda item: -svd.predict(user, item).est)[:10]
        narrow += genres[best].explode().nunique() < 9

    flags = ["--model", "svd.pkl", "--data", "users.csv", "--items", folder / "movies.csv", "--format", "json"]
    finding = json.loads(run("audit", "p.yaml", *flags, cwd=tmp_path).stdout)["findings"][0]
    assert 0 < narrow < len(users)
    assert finding["summary"].startswith(f"{narrow} of the {len(users)} inputs got narrow")
