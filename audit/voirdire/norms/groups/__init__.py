"""What the kinds that judge groups share: their keys, their tallies, their bounds, and those whom they leave out."""
