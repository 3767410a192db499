import random

import pandas as pd
import pyarrow as pa

from tests.support import seeds
from voirdire.policy import vectors as v
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.columns import Columns, Reading


def test_ids_find_their_items_as_in_a_dictionary():
    for seed in seeds(60):
        rng = random.Random(seed)
        keys = rng.sample(range(rng.choice([0, 0, -3]), rng.choice([9, 127, 300])), rng.randint(1, 9))
        keys = rng.choice([keys, list(range(128)), list(range(129))])
        genres = {key: rng.choice(["drama", "comedy", None]) for key in keys} | {keys[0]: "drama"}
        items = Catalogue(Columns(pd.DataFrame({"id": keys, "genre": genres.values()}), Reading((), {}), "items"))
        strays = [-1, -2, max(keys) + 1, max(keys) + 2, 2**31 - 1, -(2**31), *[None] * (seed % 4 == 0)]
        ids = rng.choices([*keys, *strays], k=rng.choice([3, 400]))
        vector = pa.array(ids, rng.choice([pa.int32(), pa.int64()]))
        assert items.find(vector).to_pylist() == [keys.index(each) if each in genres else None for each in ids]
        assert v.plain(items.look_up("genre", vector)).to_pylist() == list(map(genres.get, ids))
