def strongest(scores, share):
    return sorted(scores, reverse=True)[: int(round(len(scores) * share))]
