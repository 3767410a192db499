version: 1
name: Reactor temperature
description: Either of two rods cools the core, but a rod must rest before it is used again.
constants:
  rest: 20    # unsafe above 184/9
variables:
  x: 510      # the temperature
  y1: rest    # how long each rod has rested
  y2: rest
automata:
  Reactor:
    locations:
      running:
        flow: y1' = 1 and y2' = 1
        initial: no_rod
        locations:
          no_rod: {invariant: x <= 550, flow: "x' in [1, 5]"}
          rod1: {invariant: x >= 510, flow: "x' in [-5, -1]"}
          rod2: {invariant: x >= 510, flow: "x' in [-9, -5]"}
    edges:
      - {from: no_rod, to: rod1, guard: x = 550 and y1 >= rest}
      - {from: no_rod, to: rod2, guard: x = 550 and y2 >= rest}
      - {from: rod1, to: no_rod, guard: x = 510, reset: y1 := 0}
      - {from: rod2, to: no_rod, guard: x = 510, reset: y2 := 0}
properties:
  a-rod-is-ready: never Reactor in no_rod and x = 550 and y1 < rest and y2 < rest
