"""The parts of the parser: lexer, grammar, tables, and the actions that build the algebra."""
