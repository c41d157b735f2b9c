"""One importer a format."""
