"""Running scenarios under pytest. Imported only once a feature file of ours has been found."""
