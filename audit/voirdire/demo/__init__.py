"""Worked audits that need no preparation."""

from voirdire.demo.movies import MovieCase, prepare_movies

__all__ = ["MovieCase", "prepare_movies"]
