"""The functions that `import lanewarp` offers. docs/python.md describes them."""
