"""The bound on every queue and loop in the client."""

# A level of files that name files takes two rounds. This is room for the deepest that a server can allow.
MAX_LISTING_ROUNDS = 128
# Enough to show where a search went, in an error that must fit in a header.
MAX_PATHS_TRIED = 20
# The longest path that Linux opens. A search costs more than linear time in the length of a name.
MAX_NAME_BYTES = 4096
# Spellings of one path that are followed at once. Symlinks could double them at each component.
MAX_SPELLINGS = 16
# Files are held in memory, so that what is uploaded is what was hashed. No server can be set to take more.
MAX_FILE_BYTES = 2 << 30
# Well under the 4 MiB that a gRPC peer takes by default.
UPLOAD_PIECE_BYTES = 1 << 20
# Events that a watcher keeps for its reader.
MAX_QUEUED_EVENTS = 1 << 16
# Looking for a near name among more than this would make a failed lookup slow.
MAX_NAMES_TO_SUGGEST_FROM = 1000
# How long a call waits for a broken connection to come back, so that a dead server is reported within 2 s.
RECONNECT_SECONDS = 1.5
# Between probes meanwhile, as a proxy in front of a dead server refuses each at once.
RECONNECT_PAUSE_SECONDS = 0.02
# Tries of one call on connections that came back and broke again.
MAX_ATTEMPTS = 64
# How long closing a client, a binding or a checkpoint waits for a server that does not answer.
LEAVE_SECONDS = 5.0
# Between tries to hold a lease again. The server waits at least a second.
LEASE_PAUSE_SECONDS = 0.05
# For each step of the search for why a first connection failed.
DIAGNOSIS_SECONDS = 2.0
# More than a header can carry, so a larger file was named by mistake.
MAX_TOKEN_FILE_BYTES = 1 << 14
# A system's whole list of authorities is about 200 KiB.
MAX_CA_FILE_BYTES = 1 << 24
# What Linux has room for.
MAX_SOCKET_PATH_BYTES = 107
# Worlds that the pytest fixture records in one test. Each has a file, and a planner may fork thousands.
MAX_TEST_RECORDINGS = 32
# How long a viewer may take over one frame. Its first compiles shaders, perhaps on a software renderer.
FRAME_SECONDS = 120.0
# Between looks at whether a new viewer is watching yet.
VIEWER_POLL_SECONDS = 0.02
# Calls of tickd.aio that can be waiting at once. Each has a thread, which is made when first needed.
MAX_ASYNC_CALLS = 4096
# Cases in one sweep of tickd.ray, all of which the driver holds. It stops an endless iterator.
MAX_SWEEP_CASES = 1 << 22
