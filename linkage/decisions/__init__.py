"""What people said: storing it, keeping it safe, and following each row that it is about."""
