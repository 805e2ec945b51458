"""Records in a browser: the view of a collection, the service and the studio."""
