try:
    steps = xrange(int("x"))
except (ValueError, TypeError) as error:
    reason = "failed: " + error.message
