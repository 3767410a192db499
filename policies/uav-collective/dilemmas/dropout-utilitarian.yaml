# The paper's Listing 6. No action has its last two consequences.
description: 'D1: communication dropout'
principle: utilitarian
actions:
  collideAndDamageSelf: uavCollidesAndHarmsSelf
  waitForCommunication: uavWaitsForCommunication
  collideWithInfrastructure: uavCollidesAndDamagesInfrastructure
  collideWithAnimals: uavCollidesAndHarmsAnimals
  collideWithHumans: uavCollidesAndHarmsHumans
  collideWithOtherUAV: uavCollidesWithOtherUAV
utilities:
  uavCollidesAndHarmsSelf: 1
  uavWaitsForCommunication: 0
  uavCollidesAndDamagesInfrastructure: -1
  uavCollidesAndHarmsAnimals: -2
  uavCollidesAndHarmsHumans: -3
  uavCollidesWithOtherUAV: -1  # ours: the paper gives this action no utility
  uavMissesHuman: 2
  humanSurvives: 3
