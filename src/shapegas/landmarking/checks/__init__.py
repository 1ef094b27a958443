"""One set of rules, for every landmarker, on what needs a check and what stays out of the model."""
