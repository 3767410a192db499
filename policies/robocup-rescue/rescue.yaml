# The RoboCup rescue scenario of Schwarz, Mohammed and Stolzenburg, "A Tool Environment for Specifying and Verifying
# Multi-Agent Systems" (ICAART 2010), with each question of its section 3.2.
# The paper's figure was not available to us: but for the fire's start within 10 minutes, every constant is ours.
version: 1
name: RoboCup rescue
description: A fire brigade must put out a fire before it is out of control, and report the injured. Time is in minutes.

constants:
  limit: 15    # The fire is out after 13.8 minutes, so 13 is too few.
  tank: 100
  hose: 25     # water a minute

variables:
  burning_for: 0
  neededW: 0
  wLevel: tank
  distance: 0
  delay: 0
  silence: 0
  civilians: 0

automata:
  Fire:
    initial: nofire
    locations:
      nofire: {invariant: burning_for <= 10, flow: burning_for' = 1, at: [20, 80]}
      burning: {invariant: burning_for <= limit, flow: burning_for' = 1, at: [330, 80]}
      putout: {at: [700, 10]}
      outofcontrol: {at: [700, 160]}
    edges:
      - {from: nofire, to: burning, label: burn, reset: burning_for := 0 and neededW := 120}
      - {from: burning, to: putout, label: out, guard: neededW = 0}
      - {from: burning, to: outofcontrol, label: lost, guard: burning_for = limit and neededW > 0}

  Station:
    initial: ready
    locations:
      ready: {at: [20, 30]}
      assign: {invariant: delay <= 0, flow: delay' = 1, at: [300, 20]}
    edges:
      - {from: ready, to: assign, label: burn, reset: delay := 0}
      - {from: assign, to: ready, label: emergency}

  Civilians:
    initial: sleeping
    locations:
      sleeping: {at: [20, 110]}
      injured: {invariant: silence <= 5, flow: silence' = 1, at: [280, 95]}
      quiet: {at: [560, 110]}
    edges:
      - {from: sleeping, to: injured, label: burn, reset: silence := 0}
      - {from: injured, to: injured, label: help, guard: silence = 5, reset: silence := 0}
      - {from: injured, to: quiet, label: out}
      - {from: injured, to: quiet, label: lost}

  Firebrigade:
    locations:
      on_duty:
        at: [20, 10]
        automata:    # These two run side by side.
          FirebrigadeMain:
            initial: idle
            locations:
              idle: {at: [40, 150]}
              mission:    # An edge that leaves it leaves whichever location is active inside.
                at: [290, 10]
                initial: move2fire
                locations:
                  move2fire: {invariant: distance >= 0, flow: distance' = -1, at: [30, 10]}
                  extinguish:
                    invariant: wLevel >= 0 and neededW >= 0
                    flow: wLevel' = -hose and neededW' = -hose
                    at: [330, 10]
                  move2supply: {invariant: distance >= 0, flow: distance' = -1, at: [340, 220]}
                  refill: {invariant: wLevel <= tank, flow: wLevel' = 50, at: [30, 220]}
            edges:
              - {from: idle, to: mission, label: emergency, reset: distance := 3}
              - {from: idle, to: idle, label: reported, guard: civilians >= 1, reset: civilians := civilians - 1}
              - {from: move2fire, to: extinguish, guard: distance = 0}
              - {from: extinguish, to: move2supply, guard: wLevel = 0 and neededW > 0, reset: distance := 2}
              - {from: move2supply, to: refill, guard: distance = 0}
              - {from: refill, to: move2fire, guard: wLevel = tank, reset: distance := 2}
              - {from: mission, to: idle, label: out}
              - {from: mission, to: idle, label: lost}
          Listener:
            locations:
              listen: {at: [40, 70]}
            edges:
              - {from: listen, to: listen, label: help, reset: civilians := civilians + 1}

properties:
  the-fire-can-be-put-out: reachable Fire in putout
  the-fire-stays-under-control: never Fire in outofcontrol
  no-trip-without-a-fire: never FirebrigadeMain in move2fire and Fire in [nofire, putout, outofcontrol]
  no-hosing-from-an-empty-tank: never FirebrigadeMain in extinguish and wLevel < 0
  every-civilian-can-be-reported: always reachable count(reported) = count(help)
  no-civilian-is-made-up: always count(help) >= count(reported)
  time-to-put-it-out: range burning_for when Fire in putout
