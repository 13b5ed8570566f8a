import settings

print(settings.SLOPE)
