"""Surveys whether kmp-sepcheck knows which library classes the compiler fails to pair with their JVM classes."""
