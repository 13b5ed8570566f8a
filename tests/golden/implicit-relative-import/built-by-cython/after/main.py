import pkg.net
