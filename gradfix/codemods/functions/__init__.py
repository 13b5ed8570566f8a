"""GF1xx: custom autograd Functions."""
