# voirdire audit policy.yaml --data example.csv --output-column decision
version: 1
name: Four-fifths rule
descriptors:
  decision:
    selected: output == "hired"      # name your own good answer here
    rejected: otherwise
norms:
  four-fifths:
    description: Each group is selected at no less than four-fifths of the rate of the most selected group.
    source: 29 CFR 1607.4(D)
    parity: selected
    across: [sex, race]
    ratio: 0.8
