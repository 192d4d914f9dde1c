"""How faithful the emulation is. Every observed time is the orchestrator's, taken across gRPC."""
