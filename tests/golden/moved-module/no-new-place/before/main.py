from UserDict import DictMixin
