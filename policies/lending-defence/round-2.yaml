version: 1
by: The lender
pleas:
  too-costly:
    against: incomes-differ.alternative
    # A real waiver ends sooner. This day keeps the example working.
    waiver: {by: The risk committee, until: 2099-12-31}
    reason: One default costs more than one loan earns, which accuracy does not weigh.
