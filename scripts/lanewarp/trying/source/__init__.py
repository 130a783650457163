"""Reads a C or C++ file with libclang. It runs in the parser's own environment, which has no NumPy."""
