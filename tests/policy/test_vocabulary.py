import pytest

from voirdire.policy.vocabulary import is_good

NAMES = {
    True: ["approved", "Genehmigt", "no_default", "nondefault", "NotFraud", "low risk", "invited"],
    False: ["Denied", "not approved", "ineligible", "unpaid", "notapproved", "high risk", "approved in default"],
    None: ["yes", "1", "", "passenger", "notice", "income", "badge"],
}


@pytest.mark.parametrize(("name", "good"), [(name, good) for good, names in NAMES.items() for name in names])
def test_a_name_says_whether_an_outcome_is_good(name, good):
    assert is_good(name) is good
