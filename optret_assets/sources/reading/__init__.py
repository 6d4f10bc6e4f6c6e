"""The one reader of users' files: finding them, matching a header to a layout, and parsing the cells."""
