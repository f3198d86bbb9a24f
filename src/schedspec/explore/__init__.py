"""Looking at a cluster: snapshots, tables, pictures, explanations and what-if."""
