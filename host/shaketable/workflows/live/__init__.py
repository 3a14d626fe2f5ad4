"""A rig in use, for front ends that follow it as it runs: the `session`, its `events`, and its `tasks`. No Qt."""
