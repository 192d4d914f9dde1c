"""Live runs. `local` and `kubernetes` differ only in their `Fleet`: how workers are started and found."""
