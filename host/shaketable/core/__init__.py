"""What every layer uses: errors, messages, units, files and text."""
