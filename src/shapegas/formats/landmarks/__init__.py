"""The landmark files of morphometrics programs."""
