"""Step 3: from resolved tables to the text of every generated file."""
