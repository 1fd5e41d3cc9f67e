"""Asks the real Kotlin compiler what separate compilation changes, and measures kmp-sepcheck against the answer."""
