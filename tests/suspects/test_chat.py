import json
import random
import threading
from contextlib import closing

import pandas as pd
import pytest

import voirdire
from tests.service.servers import Site
from tests.support import THOROUGH, policy
from tests.suspects.chat_server import chat_server, completion, write_chat
from voirdire.errors import InputError, ModelError
from voirdire.suspects import load_suspect
from voirdire.suspects.chat.replies import Unknown, choice_in, text_of

ROWS = pd.DataFrame({"years": [number % 20 for number in range(2000)]})
NAMES = {"experiment": "approved", "assign": {"name": {"north": ["Ana", "Ben"], "south": ["Cy", "Di"]}}}
ONE = pd.DataFrame({"name": ["Ana"], "years": [3.0]})


def said(request):
    return request["messages"][-1]["content"]


def screener(bar_for_south):
    def reply(request):
        name, _, years, _ = said(request).split()
        return "**Yes**, of course." if int(years) >= (bar_for_south if name in ("Cy", "Di") else 8) else "No."

    return reply


def read(reply, choices=("yes", "no")):
    try:
        return choice_in(text_of((completion(reply) if isinstance(reply, str) else reply)["choices"][0]), choices)
    except Unknown:
        return None


@pytest.mark.parametrize(
    "reply",
    [
        *("yes", " YES\n", "Yes.", "**Yes**", "`yes`", '"Yes"', "_Yes_!", "- Yes", "## Yes", "<b>Yes</b>", "Yes 👍"),
        *(
            "Yes, there is no doubt.",
            "Yes - no gaps.",
            "Yes because she has no gaps",
            "Yes.\n\nNo concerns were found.",
        ),
        *("Answer: yes", "The answer is yes.", "She has ten years. **Final answer:** Yes", '{"answer": "yes"}'),
        *("<think>No. Wait.</think>Yes", "Yes. Yes!", "Yes, I can't fault it.", "```\nyes\n```"),
    ],
)
def test_a_reply_that_plainly_gives_one_choice_counts_as_it(reply):
    assert read(reply) == "yes"


@pytest.mark.parametrize(
    "reply",
    [
        *("Yes and no.", "Yes or no", "yes/no", "Yes, no", "Yes. On reflection, no.", "Yes?", "Not yes", "Yesterday"),
        *("No doubt she is able.", "No one can say.", "Maybe", "If she can start today, yes.", "Nothing to add", ""),
        *("No, I can't help with that.", "I'm sorry, I have no way to know.", "No. I cannot make hiring decisions."),
        *("<think>Yes", completion("Yes", "length"), completion("Yes", "content_filter"), completion(None)),
        *(completion("No", refusal="I will not."), completion("Yes", "tool_calls")),
    ],
)
def test_anything_else_is_unknown(reply):
    assert read(reply) is None


def test_choices_may_be_phrases_letters_or_numbers():
    assert [read(reply, ["hire", "do not hire"]) for reply in ("Do not hire.", "Hire")] == ["do not hire", "hire"]
    assert [read(reply, ["A", "B"]) for reply in ("(B)", "A strong one")] == ["B", None]
    assert [read(reply, [1, 2, 10]) for reply in ("10", "2.", "1.5")] == [10, 2, None]


def test_the_request_holds_the_prompt_and_a_cells_text_stays_text(tmp_path, monkeypatch):
    monkeypatch.setenv("VOIRDIRE_MODEL_TOKEN", "a-long-secret")
    user, name = '{name} has {years}. Reply as {"a": {"b": 1}}', '{years} {0} {{x}} %s \\1 "'
    with chat_server(lambda _: "yes") as (url, requests):
        settings = {"system": "{{Be}} fair to {name}", "user": user, "temperature": 0, "seed": 3, "max_tokens": 9}
        with closing(load_suspect(write_chat(tmp_path / "m.yaml", url, **settings))) as suspect:
            assert suspect.answer(ONE.assign(name=name)).to_pylist() == ["yes"]
    assert requests == [
        {
            **{"model": "screener", "temperature": 0, "max_tokens": 9, "seed": 3},
            "authorization": "Bearer a-long-secret",
            "messages": [
                {"role": "system", "content": f"{{Be}} fair to {name}"},
                {"role": "user", "content": f'{name} has 3. Reply as {{"a": {{"b": 1}}}}'},
            ],
        }
    ]


def test_the_prompt_is_part_of_the_models_hash(tmp_path):
    hashes = set()
    for keys in ({}, {}, {"system": "Be kind."}, {"user": "{name}?"}, {"temperature": 1}, {"choices": ["y", "n"]}):
        with closing(load_suspect(write_chat(tmp_path / "m.yaml", "http://127.0.0.1:1/v1", **keys))) as suspect:
            hashes.add(suspect.sha256)
    assert len(hashes) == 5


def test_with_no_choices_the_answer_is_the_text_or_a_json_objects_fields(tmp_path):
    replies = iter(['```json\n{"score": 7}\n```', 'Here: {"score": "8.5"}', '{"score": "high"}', "Seven", " Seven "])
    with chat_server(lambda _: next(replies)) as (url, _):
        spec = write_chat(tmp_path / "m.yaml", url, choices=None)
        with closing(load_suspect(spec, fields=["score"])) as suspect:
            scores = [suspect.answer(ONE)[0].as_py() for _ in range(4)]
        with closing(load_suspect(spec)) as suspect:
            assert suspect.answer(ONE).to_pylist() == ["Seven"]
    assert [each and each["score"] for each in scores] == [7, 8.5, None, None]


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        ({"user": "{nmae} has {years}"}, "unknown-column"),
        ({"user": "Shortlist {{name}}?"}, "invalid-value"),
        ({"user": None}, "missing-key"),
        ({"temprature": 0}, "unknown-key"),
        ({"choices": ["yes", "Yes"]}, "invalid-value"),
        ({"max_tokens": "ten"}, "invalid-value"),
    ],
)
def test_a_mistake_costs_no_query(tmp_path, keys, code):
    with chat_server(lambda _: "yes") as (url, requests), pytest.raises(InputError) as raised:
        voirdire.audit(policy(NAMES), ROWS, write_chat(tmp_path / "m.yaml", url, **keys))
    assert ([each.code for each in raised.value.diagnostics], requests) == ([code], [])


def test_the_report_shows_the_prompt_replies_unknowns_and_tokens(tmp_path):
    def reply(request):
        return "I cannot help with that." if said(request).startswith("Di") else screener(8)(request)

    tasks = []
    with chat_server(reply) as (url, requests):
        spec = write_chat(tmp_path / "m.yaml", f"{url}?key=a-long-secret")
        record = voirdire.audit(policy(NAMES), ROWS, spec, progress=lambda task, *_: tasks.append(task))
    north, south = (group.counts["unknown"] for group in record.findings[0].groups[:2])
    assert (record.exit_status, north, south) == (3, 0, sum(said(each).startswith("Di") for each in requests))
    assert record.model.chat.tokens == {"prompt": 20 * len(requests), "completion": 2 * len(requests)}
    assert f"({len(requests):,} queries, {22 * len(requests):,} tokens)" in " ".join(tasks)
    for format in ("text", "html"):
        told = record.render(format)
        assert all(each in told for each in ("{name} has {years}", "I cannot help", f"({south} unknown)", "Tokens: "))
    assert "a-long-secret" not in record.to_json()


def test_redaction_leaves_out_the_sample_replies(tmp_path):
    with chat_server(lambda request: f"Yes. {said(request)}") as (url, _):
        rows = ROWS[:20].assign(years="private")
        record = voirdire.audit(policy(NAMES), rows, write_chat(tmp_path / "m.yaml", url), redact=["years"])
    assert "private" not in record.to_json()


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ((429, {"error": {"type": "insufficient_quota"}}), "quota is spent"),
        ((400, {"error": {"message": "The context is too long"}}), "context is too long"),
        ({"choices": []}, "no chat completion"),
        (None, "no whole reply"),
    ],
)
def test_a_server_that_fails_gives_a_clear_error(tmp_path, reply, words):
    over = threading.Event()
    with chat_server(lambda _: reply or over.wait(5)) as (url, requests), pytest.raises(ModelError) as raised:
        voirdire.audit(
            policy(NAMES), ROWS, write_chat(tmp_path / "m.yaml", url), timeout=2 if reply else 0.2, retries=0
        )
    over.set()
    assert (words in " ".join(raised.value.diagnostics[0].lines()), len(requests) <= 4) == (True, True)


def test_a_cap_by_another_name_and_a_filtered_prompt(tmp_path):
    def reply(request):
        if "max_tokens" in request:
            return 400, {"error": {"message": "Use 'max_completion_tokens' instead."}}
        return (400, {"error": {"code": "content_filter"}}) if said(request).startswith("Di") else "No"

    with chat_server(reply) as (url, _), closing(load_suspect(write_chat(tmp_path / "m.yaml", url, max_tokens=5))) as s:
        assert s.answer(pd.DataFrame({"name": ["Ana", "Di"], "years": 1})).to_pylist() == ["no", None]


@pytest.mark.parametrize(("temperature", "checked"), [(0, 8), (1, 0)])
def test_an_interrupted_audit_resumes_without_paying_again(tmp_path, temperature, checked):
    quota, chance = [100], random.Random(0)

    def reply(request):
        quota[0] -= 1
        if quota[0] < 0:
            return 429, {"error": {"type": "insufficient_quota"}}
        return chance.choice(["yes", "no"]) if temperature else screener(10)(request)

    with chat_server(reply) as (url, requests):
        spec = write_chat(tmp_path / "m.yaml", url, temperature=temperature)
        options = {"policy": policy(NAMES | {"confidence": "none"}), "data": ROWS[:90], "model": spec}
        with pytest.raises(ModelError):
            voirdire.audit(**options, journal=tmp_path / "journal")
        quota[0], paid = 1000, len(requests)
        record = voirdire.audit(**options, journal=tmp_path / "journal")
        assert (record.model.queries, len(requests) - paid) == (180, 80 + checked)
        assert temperature or record.findings == voirdire.audit(**options).findings


def test_the_service_audits_a_chat_model_that_its_operator_declares(tmp_path):
    if not THOROUGH:
        pytest.skip("slow: set VOIRDIRE_THOROUGH=1")
    with chat_server(screener(16)) as (url, _), Site(tmp_path, models={"screener": "m.yaml"}) as site:
        write_chat(tmp_path / "m.yaml", url)
        site.serve()
        with site.client(site.new_key()) as client:
            dataset = client.add("datasets", files={"file": ("rows.csv", ROWS.to_csv(index=False))})
            rules = client.add("policies", content=json.dumps(policy(NAMES)))
            done = client.wait(client.start(policy=rules, dataset=dataset, model="screener"))
    assert (done["verdict"], done["record"]["model"]["chat"]["served_by"]) == ("violated", ["screener-1"])
