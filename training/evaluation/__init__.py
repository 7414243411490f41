"""The paper's evaluation, for our results and any other method's: see docs/evaluation.md."""
