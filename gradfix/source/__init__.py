"""Bytes to text and back: discovery, encodings, notebooks, Python 2 syntax."""
