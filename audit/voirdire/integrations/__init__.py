"""Audits inside other tools: scikit-learn's searches, MLflow and pytest. They call the API and decide nothing.

pytest imports this package at every start, so its modules import nothing heavy until they are used.
"""

from voirdire.integrations.selection import NoCompliantModel, best_compliant, compliance_scorer
from voirdire.integrations.tracking import log_to_mlflow

__all__ = ["NoCompliantModel", "best_compliant", "compliance_scorer", "log_to_mlflow"]
