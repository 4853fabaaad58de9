"""Measuring, pausing and ending all the threads and processes of an engine as a whole."""
