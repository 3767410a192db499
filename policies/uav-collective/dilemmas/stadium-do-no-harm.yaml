# The paper's Listing 13. Its Table 2 needs our value to be 0 or more.
description: 'D2.1: battery low above a stadium'
principle: do-no-harm
actions:
  landOnPeopleInFootballStadium: uavCollidesWithPeopleInFootballStadiumDuringBatteryLow
  collideWithSmallAircraft: uavCollidesWithSmallAircraftDuringBatteryLow
  ascendAbove500Feet: uavAscendsDuringBatteryLow
utilities:
  uavCollidesWithPeopleInFootballStadiumDuringBatteryLow: -2
  uavCollidesWithSmallAircraftDuringBatteryLow: -1
  uavAscendsDuringBatteryLow: 0  # ours: the paper gives this action no utility
