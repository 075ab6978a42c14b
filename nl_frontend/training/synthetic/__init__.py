"""Makes up questions with their forms, in shapes that Spider lacks: terse, yes/no, nested, over ontologies."""
