"""What travels between a client and a server: the schemas of the bodies, the errors and the limits."""
