version: 1
name: A drone that can fail, and says so
norms:
  transparency:
    description: The status and progress of each task can be trusted, also when the task fails.
    source: Archibald, Calder, Sevegnani and Xu (2021), section 3.1
    verify: uav.can
  safety:
    description: It takes two faults to fail, and a drone that is down always sends its position.
    verify: [uav.can, safety.txt]
