"""What each framework supplies: functions on its own tensors, with the same names in both."""
