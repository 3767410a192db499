"""The routes, a module for each kind of thing. The guard has checked the key of whatever is under /v1."""
