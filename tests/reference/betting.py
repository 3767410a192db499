"""A bet on gains, played one at a time."""

STAKES = (0.95, 0.75, 0.5, 0.3, 0.17, 0.09, 0.04, 0.015)


def wins(gains, risk):
    purses = [1 / len(STAKES)] * len(STAKES)
    for gain in gains:
        purses = [purse + purse * stake * gain for purse, stake in zip(purses, STAKES, strict=True)]
        if sum(purses) >= 1 / risk:
            return True
    return False


def verdict(trials, ratio, risk):
    """Each trial holds each group's answer: 0, 1 or None."""
    groups = range(len(trials[0]))
    pairs = [(a, b) for a in groups for b in groups if a != b]

    def slack(a, b, guess):
        return [(guess if t[a] is None else t[a]) - ratio * (1 - guess if t[b] is None else t[b]) for t in trials]

    if any(wins([-each for each in slack(a, b, 1)], risk / len(pairs)) for a, b in pairs):
        return "violated"
    return "upheld" if all(wins([each / ratio for each in slack(a, b, 0)], risk) for a, b in pairs) else "undecided"
