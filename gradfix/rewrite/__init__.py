"""Edit verbs: the only code that knows about commas, parentheses and indentation.

A verb returns edits and changes nothing. Code that an edit keeps is copied by span, so edits of one fix can nest.
"""
