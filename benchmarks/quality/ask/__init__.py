"""Accuracy and time of plain-language questions, by the rows that they return."""
