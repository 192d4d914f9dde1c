"""Records, summaries and run folders."""
