"""The Cluster interface, and what a scenario needs to use a cluster safely."""
