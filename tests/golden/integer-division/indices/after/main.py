import torch


class Beam:
    def __init__(self):
        self.origins = []

    def advance(self, scores, words):
        _, best = scores.view(-1).topk(3)
        self.origins.append(torch.div(best, words, rounding_mode="trunc"))

    def reorder(self, state):
        return state.index_select(1, self.origins[-1])


def position(heat):
    peak = torch.argmax(heat)
    return torch.div(peak, heat.size(1), rounding_mode="trunc"), peak % heat.size(1)


def lookup(heat, table):
    row, column = position(heat)
    steps = torch.arange(6)
    halves = steps.div(2, rounding_mode="trunc")
    offsets = steps - steps / 4 * 4
    steps /= 3
    return heat[row, column], table.gather(0, halves), offsets, table[steps / 2.0]
