"""What a case is, and the inputs that it is run on."""
