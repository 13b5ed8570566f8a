import argparse
import os

import yaml


def as_options(table):
    options = argparse.Namespace()
    for key, value in table.items():
        setattr(options, key, value)
    return options


def start(folder):
    with open("recipes/small.yaml") as source:
        options = as_options(yaml.load(source, Loader=yaml.FullLoader))
    with open(os.path.join(folder, "options.yaml"), "w") as target:
        yaml.dump(options, target)
    yaml.dump({"epoch": 0, "options": options}, open(folder + "/state.yml", "w"))
    yaml.dump({"epoch": 0, "size": (3, 3)}, open(folder + "/progress.yml", "w"))


def resume(folder):
    path = os.path.join(folder, "options.yaml")
    with open(path) as source:
        options = yaml.load(source)
    state = yaml.load(open(f"{folder}/state.yml"))
    progress = yaml.load(open(f"{folder}/progress.yml"), Loader=yaml.FullLoader)
    return options, state, progress
