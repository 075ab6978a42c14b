"""OWL: from files to the inclusions that reasoning uses."""
