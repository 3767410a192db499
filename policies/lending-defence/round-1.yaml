version: 1
by: The lender
pleas:
  incomes-differ:
    against: four-fifths
    explanation: [income]
    reason: A loan is repaid out of income.
  jobs-differ:
    against: four-fifths
    explanation: [job]
