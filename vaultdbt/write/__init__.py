"""Step 4: puts files on disk, without harming what the user wrote."""
