from service import Refused

try:
    steps = xrange(3)
except Refused as error:
    reason = error.message
except Exception as error:
    reason = error.message if hasattr(error, "message") else str(error)
