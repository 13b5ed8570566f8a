class Scale:
    pass
