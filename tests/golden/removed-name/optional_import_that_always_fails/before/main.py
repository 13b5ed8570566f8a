try:
    import sklearn.cross_validation
except ImportError:
    pass


def split(x):
    return sklearn.cross_validation.train_test_split(x)


print(len(split(list(range(8)))))
