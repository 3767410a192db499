# Textbook systems, written from memory of the literature on hybrid automata: the constants may differ from any paper's.
version: 1
name: Classic hybrid systems
norms:
  water-level:
    description: A pump that reacts 2 seconds late keeps the water between 1 and 12.
    verify: water-level.yaml
  gas-burner:
    description: Gas leaks for at most a twentieth of the time.
    verify: gas-burner.yaml
  mutual-exclusion:
    description: Processes with drifting clocks never share the critical section.
    verify: fischer.yaml
  level-crossing:
    description: The gate is closed whenever a train is within 10 metres.
    verify: train-gate.yaml
  reactor:
    description: A rod is always ready when the core is at its hottest.
    verify: reactor.yaml
