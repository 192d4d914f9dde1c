"""From result folders to one page, figures and tables."""
