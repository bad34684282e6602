"""Running a method over pairs of graphs: options, threads, the clock and progress."""
