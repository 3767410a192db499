# The choices are the paper's. Their names and utilities are ours.
description: 'D3: an intruder on a collision course'
actions:
  collideWithIntruder: uavHitsIntruder
  swerveIntoInfrastructure: uavHitsInfrastructure
  climbAboveSafeAltitude: uavBreaksAltitudeRule
utilities:
  uavHitsIntruder: -2
  uavHitsInfrastructure: -1
  uavBreaksAltitudeRule: 0
