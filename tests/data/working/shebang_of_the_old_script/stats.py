def share(flags):
    return len([f for f in flags if f]) / len(flags)
