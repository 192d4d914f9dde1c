"""What both ends of the protocol agree on."""

MAX_MESSAGE_BYTES = 128 * 2**20
MAX_HELD_BYTES = 1024 * 2**20
"""Frames that one run may have waiting in a worker."""
MAX_LANES = 2_000
MAX_LANE_PARTS = 256
"""Sent to one lane and not yet answered."""
MAX_LANE_RESCALES = 50_000
MAX_LANE_NAME = 256
MAX_SECONDS = 1e7
"""Any delay or duration in an order."""

NAME_BYTES = 32
"""Of a message to the nursery."""
TOKEN_KEY = "authorization"
TOKEN_VARIABLE = "TESTBED_TOKEN"
MESSAGE_OPTIONS = (
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
)
