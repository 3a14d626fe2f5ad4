"""The Contest view: setting one up, judging it, and its leaderboard."""
