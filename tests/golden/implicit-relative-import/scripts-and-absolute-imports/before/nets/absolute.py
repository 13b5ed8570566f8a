from __future__ import absolute_import

import settings
