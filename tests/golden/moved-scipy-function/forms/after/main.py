from scipy import misc
from scipy.special import comb
import scipy.special

total = scipy.special.logsumexp(scores) + comb(4, 2)
