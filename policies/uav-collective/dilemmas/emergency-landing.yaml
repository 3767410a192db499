# The actions are the paper's (Listing 16). The utilities are ours.
description: 'D2.2: emergency landing'
actions:
  landOnEmptyPublicRoad: uavBlocksRoad
  landOnFieldWithOverheadPowerlines: uavDamagesPowerlines
  landOnFieldWithPeople: uavLandsAmongPeople
utilities:
  uavBlocksRoad: -1
  uavDamagesPowerlines: -2
  uavLandsAmongPeople: -3
