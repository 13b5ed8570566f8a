try:
    import sklearn.model_selection
    import sklearn.cross_validation
except ImportError:
    pass


def split(x):
    return sklearn.model_selection.train_test_split(x)


print(len(split(list(range(8)))))
