"""The course of notebooks as homework: its exercises, and copies to hand out."""
