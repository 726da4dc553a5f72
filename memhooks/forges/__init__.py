"""Reading pull requests from where a project is hosted, into the one form in which they are kept."""
