"""Reading documents and finding their phrases, for `recommend` and `extract`."""
