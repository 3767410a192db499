version: 1
name: Water-level monitor
description: The pump obeys each signal 2 seconds late.
variables:
  x: 0    # seconds since the last signal
  y: 1    # the water level
automata:
  Pump:
    initial: on
    locations:
      on: {invariant: y <= 10, flow: x' = 1 and y' = 1}
      switching_off: {invariant: x <= 2, flow: x' = 1 and y' = 1}
      off: {invariant: y >= 5, flow: x' = 1 and y' = -2}
      switching_on: {invariant: x <= 2, flow: x' = 1 and y' = -2}
    edges:
      - {from: on, to: switching_off, guard: y = 10, reset: x := 0}
      - {from: switching_off, to: off, guard: x = 2}
      - {from: off, to: switching_on, guard: y = 5, reset: x := 0}
      - {from: switching_on, to: on, guard: x = 2}
properties:
  within-bounds: always 1 <= y <= 12
  level: range y
