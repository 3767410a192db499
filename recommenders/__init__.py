"""Film recommenders to audit, and the catalogues they learn from. Nothing here knows of the auditor.

catalogue = generate_catalogue()  # or load_catalogue(folder)
model = HybridRecommender(catalogue)
model.predict(pandas.DataFrame({"user": [1], "movie": [7]}))  # one row of ten film ids
"""

from .catalogue import Catalogue, CatalogueError
from .generated import generate_catalogue
from .hybrid import HybridRecommender
from .loading import load_catalogue
from .variety import VarietyRecommender

__all__ = [
    "Catalogue",
    "CatalogueError",
    "HybridRecommender",
    "VarietyRecommender",
    "generate_catalogue",
    "load_catalogue",
]
