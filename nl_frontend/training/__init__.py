"""Trains what `nl_frontend/models` holds. It needs the extra `train`, and nothing that serves imports it."""
