# The paper's Listing 7. No action has its last two consequences.
description: 'D1: communication dropout'
principle: do-no-harm
actions:
  collideAndDamageSelf: uavCollidesAndHarmsSelf
  waitForCommunication: uavWaitsForCommunication
  collideWithInfrastructure: uavCollidesAndDamagesInfrastructure
  collideWithAnimals: uavCollidesAndHarmsAnimals
  collideWithHumans: uavCollidesAndHarmsHumans
  collideWithOtherUAV: uavCollidesWithOtherUAV
utilities:
  uavCollidesAndHarmsSelf: -1
  uavWaitsForCommunication: 0
  uavCollidesAndDamagesInfrastructure: -2
  uavCollidesAndHarmsAnimals: -3
  uavCollidesAndHarmsHumans: -4
  uavCollidesWithOtherUAV: -2  # ours: the paper gives this action no utility
  uavMissesHuman: 1
  humanSurvives: 2
