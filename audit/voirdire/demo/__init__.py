"""Worked audits that need no preparation."""

from voirdire.demo.collective import fly_collective
from voirdire.demo.movies import MovieCase, prepare_movies

__all__ = ["MovieCase", "fly_collective", "prepare_movies"]
