"""Stands for the port, which a project that has one keeps."""


def create_extension():
    pass
