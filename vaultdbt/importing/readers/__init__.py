"""One reader for each kind of input. None of them decides anything about the vault."""
