"""Every bound on the work of the analysis. docs/analysis.md explains them."""

# The places that one walk may visit.
MOST_STEPS = 2000
# The questions that may wait on each other.
DEEPEST_QUESTION = 200
# The containers, one inside another, through which a value is followed.
DEEPEST_NESTING = 3
# Characters of text that may stay parsed, for about 450 MB in all. A tree takes some fifty times the memory of its
# text, and a file that is only read five times.
MOST_PARSED, LEAST_PARSED, PARSING_MARGIN = 7_000_000, 2_000_000, 1_200_000
# Characters in the files that import a name, beyond which its uses there are not read. There are fewer in a
# project that does not stay parsed, where each question would parse them anew.
MOST_USING_TEXT, MOST_USING_TEXT_WHEN_LARGE = 500_000, 100_000
# The files that hold a name, beyond which their imports are read to spare parsing them.
FEW_FILES = 12
# The arguments for one parameter in other files, beyond which its kind is unknown.
MOST_ARGUMENTS = 10
# The assignments that may reach one read, and the reads of that variable, beyond both of which it is tangled.
MOST_BINDINGS = 100
# The things that one expression may be, beyond which only their kinds are kept.
MOST_POSSIBILITIES = 24
# The changes of a value on a cycle, such as a rank that grows in a loop, after which it may be anything.
MOST_CHANGES = 10
# The times that one function is interpreted while `volatile` flags spread.
MOST_VISITS = 6
# The nested evaluations after which the next is put off. It spares the stack and changes no answer.
DEEPEST_EVALUATION = 60
