"""Examples to `FewShotLearner` to `Prediction`."""
