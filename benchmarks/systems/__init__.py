"""What is measured: each module starts one system and asks it queries."""
