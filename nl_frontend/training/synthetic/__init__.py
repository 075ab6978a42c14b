"""Makes up questions with their forms, of kinds that Spider lacks: terse, yes/no, over ontologies."""
