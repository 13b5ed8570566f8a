import pickle


def run(names):
    files = {}
    files["log"] = open("log.txt", "w")
    files["state"] = open("state.pkl", "wb")
    for key in names:
        pickle.dump([1], files[key])
    files["log"].write("done")
    files["log"].close()


def unused(d):
    return [k for k in xrange(3)], d.iteritems(), d.has_key(1)


run(["state"])
print(open("log.txt").read())
