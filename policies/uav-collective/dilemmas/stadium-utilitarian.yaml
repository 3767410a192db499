# The paper's Listing 12. Its Table 2 permits two actions, which needs our value to be exactly 2.
description: 'D2.1: battery low above a stadium'
principle: utilitarian
actions:
  landOnPeopleInFootballStadium: uavCollidesWithPeopleInFootballStadiumDuringBatteryLow
  collideWithSmallAircraft: uavCollidesWithSmallAircraftDuringBatteryLow
  ascendAbove500Feet: uavAscendsDuringBatteryLow
utilities:
  uavCollidesWithPeopleInFootballStadiumDuringBatteryLow: 1
  uavCollidesWithSmallAircraftDuringBatteryLow: 2
  uavAscendsDuringBatteryLow: 2  # ours: the paper gives this action no utility
