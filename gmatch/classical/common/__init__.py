"""What two graphs have in common: the map of most gain, where no match ever loses anything."""
