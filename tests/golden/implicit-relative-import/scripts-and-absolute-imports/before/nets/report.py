import logging

log = logging.getLogger("report")
