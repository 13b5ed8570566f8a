old = 1  # the longer one
