import json
import sys


class Page(object):
    text = ""

    def write(self, text):
        self.text += text


sys.stdout = page = Page()
print("epoch", 1, file=page)
print("a", end=" ", file=page)
print("b", file=page)
print(file=page)
print("loss: %.1f" % 0.5)
print("{} of {}".format(1, 2))
print()
sys.stdout = sys.__stdout__
print(json.dumps(page.text))
