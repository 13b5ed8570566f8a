from tensorflow.python.framework import dtypes

FLAG_TYPE = dtypes.bool
