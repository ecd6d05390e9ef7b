"""What two trials say differently. Likeness cannot tell siblings apart, and this can."""
