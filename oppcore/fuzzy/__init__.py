"""Rule bases and the learners that grow them. Nothing here knows about opposites."""
