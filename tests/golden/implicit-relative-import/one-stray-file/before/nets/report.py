import settings

slope = settings.SLOPE
