class Trainer(object):
    def __init__(self, hooks):
        self.hooks = hooks
    def run(self):
        totals = {"loss": 0, "n": 0}
        for hook in self.hooks:
            hook(totals)
        print(totals["loss"] / totals["n"])
def add(t):
    t["loss"] += 0.5
    t["n"] += 2
Trainer([globals()[n] for n in ["add"]]).run()
