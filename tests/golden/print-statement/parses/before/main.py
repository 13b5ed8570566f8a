import json
import sys


class Page(object):
    text = ""

    def write(self, text):
        self.text += text


sys.stdout = page = Page()
print >>page, "epoch", 1
print >> page, "a",
print >>page, "b"
print >>page
print ("loss: %.1f") % 0.5
print("{} of {}").format(1, 2)
print
sys.stdout = sys.__stdout__
print(json.dumps(page.text))
