"""Draws programs whose libraries differ between their common and JVM code, and scores kmp-sepcheck on them."""
