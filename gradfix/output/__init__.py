"""A Plan as a patch, as a report, or on disk."""
