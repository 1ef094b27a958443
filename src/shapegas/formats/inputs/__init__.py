"""From what the user gave to one list of specimens."""
