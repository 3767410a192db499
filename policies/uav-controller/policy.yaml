version: 1
name: A learned UAV controller
norms:
  flight:
    verify: flight.ispl
    plays: UAV
    control:
      recall:
        request: recalled and flying
        granted: manual
        refused_only_if:
          the UAV is evading an intruder: intruder
