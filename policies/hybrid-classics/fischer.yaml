version: 1
name: Fischer's mutual exclusion
description: Two processes, whose clocks run at any rate from 4 to 5, share the lock k.
constants:
  a: 8     # the longest that a write takes
  b: 12    # the wait before checking the lock; safe exactly when a / 4 < b / 5
variables: {k: 0, x1: 0, x2: 0}
automata:
  P1:
    initial: idle
    locations:
      idle: {}
      request: {invariant: x1 <= a, flow: "x1' in [4, 5]"}
      wait: {flow: "x1' in [4, 5]"}
      critical: {}
    edges:
      - {from: idle, to: request, guard: k = 0, reset: x1 := 0}
      - {from: request, to: wait, reset: k := 1 and x1 := 0}
      - {from: wait, to: critical, guard: x1 >= b and k = 1}
      - {from: wait, to: idle, guard: x1 >= b and k != 1}
      - {from: critical, to: idle, reset: k := 0}
  P2:
    initial: idle
    locations:
      idle: {}
      request: {invariant: x2 <= a, flow: "x2' in [4, 5]"}
      wait: {flow: "x2' in [4, 5]"}
      critical: {}
    edges:
      - {from: idle, to: request, guard: k = 0, reset: x2 := 0}
      - {from: request, to: wait, reset: k := 2 and x2 := 0}
      - {from: wait, to: critical, guard: x2 >= b and k = 2}
      - {from: wait, to: idle, guard: x2 >= b and k != 2}
      - {from: critical, to: idle, reset: k := 0}
properties:
  mutual-exclusion: never P1 in critical and P2 in critical
  each-can-enter: always reachable P1 in critical
