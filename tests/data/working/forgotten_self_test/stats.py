def share(f):
    return len([x for x in f if x]) / len(f)
if __name__ == "__main__":
    for i in xrange(2):
        print(share([i]))
