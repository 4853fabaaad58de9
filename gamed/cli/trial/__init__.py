"""`gamed try`: putting a bot through the cases that trip authors."""
