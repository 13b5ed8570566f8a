import misc

total = misc.logsumexp(scores)
