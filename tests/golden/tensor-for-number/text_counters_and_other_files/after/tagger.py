import torch


class Tagger(object):
    def predict(self, scores):
        _, tags = scores.max(1)
        return list(tags.data.tolist())
