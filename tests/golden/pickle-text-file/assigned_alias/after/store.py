import pickle

put = pickle.dump
