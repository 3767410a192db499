import subprocess
import sys
import zipfile

import pytest

from tests.conftest import ROOT
from tests.support import run
from voirdire.demo import prepare_movies


def test_the_hybrid_violates_the_papers_norm_on_real_ratings(shared_data):
    record = prepare_movies(shared_data / "movies", users=3).audit()
    found = record.findings[0]
    assert [topic.arguments for topic in found.topics] == [3 * films for films in (428, 603, 1545, 50, 31, 26, 1)]
    assert found.topics[0].unknown == 3 * 1783
    assert (found.verdict, found.counts["breaches"]) == ("violated", 3)
    assert "Lords of Dogtown" in found.witnesses[0].summary


def test_a_recommender_that_seeks_variety_is_upheld_on_real_ratings(shared_data):
    found = prepare_movies(shared_data / "movies", users=3, recommender="variety").audit().findings[0]
    assert found.verdict == "upheld"
    assert found.counts["unknown"] > 0


@pytest.mark.parametrize(("recommender", "verdict"), [("hybrid", "violated"), ("variety", "upheld")])
def test_the_verdict_follows_the_model_on_a_generated_catalogue(recommender, verdict):
    assert prepare_movies(None, users=None, recommender=recommender).audit().verdict == verdict


def test_a_saved_demo_does_not_tell_where_voirdire_is_installed():
    assert str(ROOT) not in prepare_movies(None, users=1).audit().render("json")


def test_a_missing_folder_is_bad_input(tmp_path):
    done = run("demo", "--data", tmp_path / "gone")
    assert (done.returncode, "gone:1:1" in done.stderr) == (2, True)


def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"voirdire"}
        wheel.extractall(tmp_path / "site")
    done = run("demo", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path / "site"), "PYTHONDONTWRITEBYTECODE": ""})
    assert (done.returncode, done.stdout.split()[0]) == (0, "VIOLATED")
    assert "generated, not real" in done.stdout
    assert (tmp_path / "site" / "voirdire" / "demo" / "__pycache__").is_dir(), "the checkout's copy ran instead"
