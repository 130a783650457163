"""Ports a function's parallel loops to CUDA. Like `source`, it runs in the parser's environment."""
