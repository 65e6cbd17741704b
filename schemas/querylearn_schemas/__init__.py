"""What the server and the SDK share: the protocol, the model of a target, and the file formats."""
