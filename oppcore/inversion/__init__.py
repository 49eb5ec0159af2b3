"""Solving any model of f for the inputs that give a wanted output. f itself is never called."""
