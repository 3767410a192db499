version: 1
name: Robot cell
norms:
  safe-entry:
    description: The arm is still whenever the worker is inside the cell, and the worker can always make it stop.
    verify: cell.ispl
