import numpy as np
class Clip:
    def __getitem__(self, span):
        return span.stop - span.start
def first_half(clip, seconds):
    return clip[0:seconds / 2]
print(first_half(Clip(), 5), np.mgrid[0:1:1 / 4].tolist(), np.r_[0:5 / 2].tolist())
