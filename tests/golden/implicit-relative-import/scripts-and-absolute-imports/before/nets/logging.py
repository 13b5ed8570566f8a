def banner():
    pass
