"""What a conversion must know about a Function class: who uses it, and what state it keeps."""
