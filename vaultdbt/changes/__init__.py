"""What an edit of the model does to the data that is already stored."""
