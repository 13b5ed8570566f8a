from platform import python_version_tuple

if python_version_tuple()[0] < "3":
    from itertools import izip_longest
else:
    from itertools import zip_longest as izip_longest
