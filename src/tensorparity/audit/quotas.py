"""How much of a run is kept, and in which files."""

SETTINGS_VARIABLE = "TENSORPARITY_AUDIT"
INDEX_NAME = "calls.json"
JOURNAL_NAME = "journal.jsonl"  # the sites that have changed since the index was written
STOP_NAME = "stopped"
FORMS = 64  # sets of shapes and Python arguments, for one API on one line
EXAMPLES = 4  # of one form; twice as many if their values are of new kinds
SMALL_ELEMENTS = 2**14
CALL_ELEMENTS = 2**23  # a call with more, in its arguments or in its results, is replayed on a part
SAMPLE_ELEMENTS = 2**21  # of that part's largest tensor
DISK_BYTES = 2 * 2**30
OPTIMIZER_STEPS = 3
OPTIMIZER_ELEMENTS = 4096
SCHEDULE_STEPS = 2**14
