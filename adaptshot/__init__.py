"""Learn a crop disease from five photos, offline on a CPU, with honest prediction sets."""

from adaptshot.encoder.environment import check_environment
from adaptshot.errors import AdaptShotError, AdaptShotWarning
from adaptshot.learner.evaluation import evaluate
from adaptshot.learner.learner import FewShotLearner
from adaptshot.learner.prediction import Prediction, Verdict

__all__ = [
    "AdaptShotError",
    "AdaptShotWarning",
    "FewShotLearner",
    "Prediction",
    "Verdict",
    "check_environment",
    "evaluate",
]
