version: 1
name: RoboCup rescue
norms:
  rescue:
    description: The fire is put out in time, and exactly the civilians who called for help are reported.
    source: Schwarz, Mohammed and Stolzenburg (ICAART 2010), section 3.2. The constants are ours.
    verify: rescue.yaml
