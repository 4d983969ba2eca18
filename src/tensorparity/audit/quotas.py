"""How much of a run is kept."""

INDEX_NAME = "calls.json"
FORMS = 64  # sets of shapes and Python arguments, for one API on one line
EXAMPLES = 4  # of one form; twice as many if their values are of new kinds
SMALL_ELEMENTS = 2**14
DISK_BYTES = 2 * 2**30
OPTIMIZER_STEPS = 3
OPTIMIZER_ELEMENTS = 4096
