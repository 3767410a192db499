# The tutorial's finished policy.
version: 1
name: Fair lending
descriptors:
  decision:
    approved: output == "yes"
    refused: output == "no"
norms:
  four-fifths:
    parity: approved
    across: [sex]
    ratio: 0.8
  blind-to-sex:
    invariant: decision
    swap: {sex: {Female: Male, Male: Female}}
  sound-applicants:
    rule: approved <- high_income, low_debt
terms:
  high_income: input.income >= 60000
  low_debt: input.debt <= 10000
