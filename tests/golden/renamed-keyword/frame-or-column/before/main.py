import enum

import pandas as pd


class Mode(enum.Enum):
    FAST = "fast"


mode = Mode("fast")
runs = pd.read_csv("runs.csv")
good = runs[runs["loss"] < 1].sort_values("loss")
pairs = runs.loc[:, ["a", "b"]].drop_duplicates(["a"])
rest = runs[runs["loss"] < 1].drop("loss", 1)
losses = runs["loss"].drop_duplicates("last")


def ranked(table, key=None):
    return table.sort_values(key) if key else table.sort_values()


ranked(runs["loss"])
ranked(runs.query("loss < 1"), "loss")


def distinct(table):
    return table.drop_duplicates("last")


distinct(runs["loss"])
distinct(runs.query("loss < 1"))
