# require_serial: a class and its callers are converted together, so one process must get all the files.
- id: gradfix-check
  name: gradfix check
  description: Report faults in custom autograd Functions and outdated PyTorch code.
  entry: gradfix check
  language: python
  types_or: [python, jupyter]
  require_serial: true
- id: gradfix-fix
  name: gradfix apply
  description: Repair custom autograd Functions and outdated PyTorch code.
  entry: gradfix apply --write
  language: python
  types_or: [python, jupyter]
  require_serial: true
