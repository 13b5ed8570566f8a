"""Rules for modules, optimizers and data sets."""
