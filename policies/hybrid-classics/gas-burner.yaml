version: 1
name: Leaking gas burner
description: A leak is stopped within a second, and none starts for 30 seconds after.
constants:
  ratio: 20    # It holds up to 21, and fails with 22.
variables:
  x: 0    # seconds in this location
  y: 0    # seconds in all
  z: 0    # seconds of leaking
automata:
  Burner:
    initial: leaking
    locations:
      leaking: {invariant: x <= 1, flow: x' = 1 and y' = 1 and z' = 1}
      sealed: {flow: x' = 1 and y' = 1}
    edges:
      - {from: leaking, to: sealed, reset: x := 0}
      - {from: sealed, to: leaking, guard: x >= 30, reset: x := 0}
properties:
  leaks-are-rare: always y >= 60 -> ratio * z <= y
