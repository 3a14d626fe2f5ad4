"""The main window, and the state that its views share."""
