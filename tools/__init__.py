"""Tools for developing the mediator. They are not installed with it."""
