"""Making sure that every node and command has the secret key that the database was written with."""
