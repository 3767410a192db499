"""The doubts that several kinds raise: each module looks for one way in which a test may be unable to fail."""
