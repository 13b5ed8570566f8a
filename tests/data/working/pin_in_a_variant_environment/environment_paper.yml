dependencies:
  - pytorch=1.4.0
