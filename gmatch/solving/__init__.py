"""Running a method over pairs of graphs: the options, the methods and their scheduler."""
