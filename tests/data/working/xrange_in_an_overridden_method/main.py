class A:
    def go(self):
        return self.run()
    def run(self):
        return xrange(3)
class B(A):
    def run(self):
        return 1
B().go()
def share(a):
    return len([x for x in a if x]) / len(a)
print(share([1, 0, 0, 1, 1]))
