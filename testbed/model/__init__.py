"""The papers' equations, as pure functions."""
