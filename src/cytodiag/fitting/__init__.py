"""From training rows to a fitted, tuned family: folds, preprocessing, tuning, calibration."""
