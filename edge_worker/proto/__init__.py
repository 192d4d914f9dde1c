"""Stubs generated from proto/ by .ci/stubs."""
