import importlib

importlib.import_module("numpy").never_there()
