"""Rivals that are a few lines on top of another library. They use nothing of gmatch."""
