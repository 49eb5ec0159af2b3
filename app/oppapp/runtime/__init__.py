"""Worker threads, the update queue, the base class of custom components, and notebook outputs."""
