"""Stands for the port, which a project that has one keeps."""
