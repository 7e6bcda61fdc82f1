"""Every limit of size, nesting and time that the suite applies. docs/limits.md explains them."""

MIB = 1024 * 1024

CALL_SECONDS = 60.0
ANSWER_BYTES = 64 * MIB
ANSWER_DEPTH = 200
# A parsed value costs some 60 bytes, so the size of an answer alone would not bound memory.
ANSWER_VALUES = 4_000_000
STDERR_TAIL_BYTES = 2_000
DEATHS_IN_A_ROW = 3
PROCESSES_PER_JOB = 12
FUZZ_OVERTIME_SECONDS = 10.0
# A large case is many objects and no cycles, which Python's 700 would search again and again.
OBJECTS_BETWEEN_COLLECTIONS = 50_000

INPUT_FILE_BYTES = 32 * MIB
SIGNATURES = 64
CASE_STEPS = 50_000
CASE_PADDING_BYTES = 64 * MIB
CASE_COUNT = 200_000
# Over all the steps of a case.
CASE_TOTAL_BYTES = 1024 * MIB
CASE_TOTAL_COUNT = 1_000_000
CASE_TOTAL_WORKSPACES = 10_000
CASE_TOTAL_WAIT_SECONDS = 60
REPOSITORY_BYTES = 1024 * MIB
CASE_WORKSPACES = 2_000
# A run of more test files than this may take longer than a call is given, and be none the worse.
TIMED_TEST_FILES = 64
# So may a call that starts git for each of this many files. A full pipe stalls at smaller sizes, which count.
TIMED_FILES = 5_000
CASE_WAIT_SECONDS = 5.0

# What is read for an implementation's own words, and how many of them a run takes.
WORD_SOURCE_FILES = 500
WORD_SOURCE_BYTES = 2 * MIB
WORDS = 300
WORD_NUMBERS = 24
WORD_LARGEST_NUMBER = 10**9
WORD_SIFTING_CASES = 80

# The passing cases of a corpus, and how large each may be.
KEPT_CASES = 300
KEPT_STEPS = 120
KEPT_CHARACTERS = 30_000
KEPT_SIZE = 300

# What a failure keeps.
FACT_CHARACTERS = 4_000
SAVED_EXCHANGES = 20
SAVED_VALUE_BYTES = 256 * 1024
DIFFERENCES_OF_A_KIND = 12
DRAWN_EDGES = 24
EARLIER_CASES = 40
EARLIER_CASE_STEPS = 500

# What an audit copies, the largest file that it breaks, and when it takes a run for hung.
AUDIT_FILES = 300_000
AUDIT_BYTES = 4096 * MIB
AUDIT_CHANGED_BYTES = MIB
AUDIT_HANG_FACTOR = 3
AUDIT_HANG_SECONDS = 10.0
