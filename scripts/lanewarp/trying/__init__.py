"""`try` and `--with`: compiles a user's code, makes sure that it is sound, and starts the program on it."""
