"""The page for pupils. See docs/class.md.

The web server is a process of its own, which holds no connection to a table and hears an answer only when it is
revealed. `invitation` is the teacher's hold on it, and `messages` is all that passes between the two.
"""
