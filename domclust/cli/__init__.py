"""The command line: parse options, call one step, render its result."""
