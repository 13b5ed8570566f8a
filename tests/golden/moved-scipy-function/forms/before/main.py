from scipy import misc
from scipy.misc import comb

total = misc.logsumexp(scores) + comb(4, 2)
