"""Turns what a user gives as an agent into something that the native runner can play."""
