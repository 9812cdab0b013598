"""What builds and checks the manuscript and the docs. None of it is in the wheel."""
