"""The Kubernetes and Koordinator vocabulary, over plain dicts in the API's own shape."""
