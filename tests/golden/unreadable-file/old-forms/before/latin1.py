# café
name = "x"
