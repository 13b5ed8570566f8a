"""Which release of a library the code was written for, and where it already copes with several."""
