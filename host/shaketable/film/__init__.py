"""A film as the sensor. Only the modules that need OpenCV import it, so `marks` and `findings` load at once."""
