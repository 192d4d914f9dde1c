"""What a workload raises. Each message is meant for the user."""


class WorkloadError(ValueError):
    """A workload that cannot be loaded, or that raised or returned something other than boxes."""


class FrameError(ValueError):
    """A frame that is corrupt, too large, or neither JPEG nor PNG."""
