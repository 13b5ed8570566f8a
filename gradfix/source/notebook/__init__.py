"""Jupyter notebooks as one Python text, edited without disturbing their JSON."""
