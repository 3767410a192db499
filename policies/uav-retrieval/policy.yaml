version: 1
name: A drone that its teammate can follow
norms:
  transparency:
    description: >-
      The status and progress of each task can be trusted, and parking calls for attention. Every property holds.
      This drone never fails, so the one about failure holds only vacuously and is undecided: see uav-with-faults.
    source: Archibald, Calder, Sevegnani and Xu (2021), section 3.1
    verify: uav.can
  mission:
    description: The drone either arrives, or parks and says where.
    verify: [uav.can, mission.txt]
