dependencies:
  - pytorch=1.1.0=py3.7_cuda10.0
