"""Times kmp-sepcheck beside the Kotlin compiler, on large projects and on edits."""
