version: 1
name: Train, gate and controller
constants:
  alpha: 5    # the controller's longest delay; unsafe from 49/5 up
variables:
  x: any    # metres between the train and the crossing
  g: 90     # the gate's angle
  z: 0
initially: x >= 2000
automata:
  Train:
    initial: far
    locations:
      far: {invariant: x >= 1000, flow: "x' in [-50, -40]"}
      near: {invariant: x >= 0, flow: "x' in [-50, -30]"}
      past: {invariant: x <= 100, flow: "x' in [30, 50]"}
    edges:
      - {from: far, to: near, label: approach, guard: x = 1000}
      - {from: near, to: past, guard: x = 0}
      - {from: past, to: far, label: exit, guard: x = 100, reset: x := 2000}
  Gate:
    initial: open
    locations:
      open: {invariant: g = 90}
      lowering: {invariant: g >= 0, flow: g' = -9}
      closed: {invariant: g = 0}
      raising: {invariant: g <= 90, flow: g' = 9}
    edges:
      - {from: open, to: lowering, label: lower}
      - {from: open, to: open, label: raise}
      - {from: lowering, to: closed, guard: g = 0}
      - {from: lowering, to: raising, label: raise}
      - {from: closed, to: closed, label: lower}
      - {from: closed, to: raising, label: raise}
      - {from: raising, to: open, guard: g = 90}
      - {from: raising, to: lowering, label: lower}
  Controller:
    initial: idle
    locations:
      idle: {at: [40, 170]}
      will_lower: {invariant: z <= alpha, flow: z' = 1, at: [440, 20]}
      will_raise: {invariant: z <= alpha, flow: z' = 1, at: [440, 290]}
    edges:
      - {from: idle, to: will_lower, label: approach, reset: z := 0}
      - {from: idle, to: will_raise, label: exit, reset: z := 0}
      - {from: will_lower, to: idle, label: lower}
      - {from: will_lower, to: will_raise, label: exit, reset: z := 0}
      - {from: will_raise, to: idle, label: raise}
      - {from: will_raise, to: will_lower, label: approach, reset: z := 0}
properties:
  closed-in-time: always x <= 10 -> Gate in closed
