def average(criterion):
    criterion.reduction = "mean"
