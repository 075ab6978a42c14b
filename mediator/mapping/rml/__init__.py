"""R2RML and the languages built on it: RML (core and legacy) and xR2RML."""
